import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { claude, mockApp, sampleApp } from "./support/apps.js";
import { scenario } from "./support/scenario.js";
import { eventually } from "./support/wait.js";
import { KEYS, Window } from "./support/window.js";

const someTools = (count) => Array.from({ length: count }, (_, index) => ({ name: `tool_${index}` }));

scenario("each override takes effect, says where it came from, and can be cleared", async (computer) => {
  const usual = await sampleApp(computer, "--token", "published");
  const window = await Window.open(computer);
  await window.click("Connect Sample Notes");
  await window.click("Advanced");
  await window.sees(`${usual.url}, from the discovery file`);

  const other = await mockApp(computer);
  await window.type("Address", "ftp://somewhere");
  await window.sees("That address cannot be used");
  await window.inspect("address-refused");
  await window.type("Address", new URL(other.url).host);
  await window.sees(`Footbridge will use ${other.url}`);
  assert.equal(other.sessions, 0);
  await window.press(KEYS.enter);
  await window.sees(`${other.url}, set by you`);
  const client = await claude(computer, computer.entry("sample-notes"));
  assert.equal(await client.call("echo"), "done");
  await window.click("Clear", "form[aria-label=Address]");
  await window.sees(`${usual.url}, from the discovery file`);

  await window.type("Discovery file", computer.write("notes.txt", "not a discovery file"));
  await window.sees("That file does not hold an app's address");
  const third = await mockApp(computer);
  const file = third.publish("elsewhere.json");
  await window.click("Choose…");
  await window.pick("Choose a discovery file", file);
  await window.sees(`${file}, set by you`);
  await window.sees(`${third.url}, from the discovery file`);
  await window.click("Clear", "form[aria-label='Discovery file']");
  await window.sees(`${usual.file}, the default`);

  await computer.saveToken("sample-notes", "not-the-published-one");
  await window.sees("Saved in your keychain");
  await window.sees("did not accept the access token");
  await window.inspect("token-saved");
  await window.click("Remove my token");
  await window.sees("Ready", "nav");
  assert.equal(await computer.secretCount(), 0);

  await window.click("Direct mode");
  await eventually("the entry is direct", () => computer.entry("sample-notes").url === usual.url);
  await window.click("Activity");
  await window.sees("Direct mode is on, so Claude Code's calls are not recorded");
  await window.click("Permissions");
  await window.sees("Direct mode is on, so nothing on this page limits Claude Code");
  await window.inspect("direct-mode");
  await window.click("Open Advanced");
  await window.click("Direct mode");
  await eventually("the entry starts the bridge again", () => computer.entry("sample-notes").command);
  await window.click("Permissions");
  await window.sees("What may Claude do?");
  await window.seesNo("Direct mode is on");
  await window.click("Advanced");

  await computer.footbridge("set", "sample-notes", "--endpoint", other.url);
  await window.sees(`${other.url}, set by you`);

  await window.click("Remove…");
  await window.inspect("remove");
  await window.click("Remove");
  await window.sees("Welcome to Footbridge");
  assert.equal(computer.entry("sample-notes"), undefined);
});

scenario("a change's note is shown until it is dismissed", async (computer) => {
  await sampleApp(computer);
  const window = await Window.open(computer);
  await window.click("Connect Sample Notes");
  await window.click("Advanced");
  const other = await mockApp(computer);
  await window.type("Address", `${other.url}${KEYS.enter}`);
  await window.sees(`${other.url}, set by you`);

  const note = "The saved address is used, so the discovery file is not read";
  await window.type("Discovery file", `${other.publish("elsewhere.json")}${KEYS.enter}`);
  await window.sees(note);
  await window.inspect("note");
  await window.click("OK");
  await window.seesNo(note);
});

scenario("an app added by address is mended step by step: its certificate, then a wrong token", async (computer) => {
  const app = await mockApp(computer, { tools: someTools(3), token: "right-token", secure: true });
  const window = await Window.open(computer);
  await window.click("Add an app");
  await window.inspect("add");
  await window.click("Another app");
  await window.type("Name", "Workshop");
  await window.type("Address", app.url);
  await window.type("Access token", "wrong-token");
  await window.inspect("add-by-address");
  await window.press(KEYS.enter);

  await window.sees("untrusted certificate");
  await window.sees("If it is yours, trust it.");
  await window.inspect("certificate-untrusted");
  await window.click("Review certificate");
  await window.click("Details");
  await window.sees(new X509Certificate(computer.read(".run/cert.pem")).fingerprint256, "dialog");
  await window.inspect("certificate");
  await window.click("Trust");

  await window.sees("Workshop did not accept the access token");
  await window.sees("Enter the access token. Look for it");
  await window.inspect("wrong-token");
  await window.click("Test connection");
  await window.sees("did not accept the access token", "dialog");
  await window.inspect("test-failed");
  await window.click("Enter access token");
  await window.type("Access token", "Bearer right-token ");
  await window.inspect("token");
  await window.click("Save");
  await window.sees("Workshop is connected");
  await window.seesDetail("Offers 3 tools");

  assert.equal(await (await claude(computer, computer.entry("workshop"))).call("tool_1"), "done");
  assert.equal(await computer.secretCount(), 1);
  await assert.rejects(computer.run("grep", ["-rlI", "-e", "right-token", "-e", "wrong-token", "."]), { code: 1 });
  assert.doesNotMatch(await window.run(() => document.body.innerHTML), /right-token/);

  await window.click("Advanced");
  await window.sees("Trusted certificate");
  await window.seesNo("Direct mode");
  await window.click("Forget");
  await window.sees("Review certificate");
});

scenario("Indigo's local secret is taken with one click", async (computer) => {
  const secrets = ".root/Library/Application Support/Perceptive Automation/Indigo 2025.1/Preferences/secrets.json";
  computer.write(secrets, '["do-not-use-api-keys", "kept-by-indigo"]');
  const app = await mockApp(computer, { tools: someTools(2), token: "kept-by-indigo" });
  const window = await Window.open(computer);
  await window.click("Add an app");
  await window.click("Indigo");
  await window.type("Address", new URL(app.url).host);
  await window.sees("/message/com.clives.indigoplugin.claudebridge/mcp/");
  await window.click("Add Indigo");
  await window.sees("That cannot be used");
  await window.inspect("add-indigo");
  assert.equal(computer.settings().connections?.indigo, undefined);
  await window.click("Use it and add Indigo");
  await window.sees("Indigo is connected");
  await window.seesDetail("Offers 2 tools");
  await window.seesDetail("Saved in your keychain");
});

scenario("an app can be added before it has ever run, and a wrong address is changed on the spot", async (computer) => {
  const window = await Window.open(computer);
  await window.click("Add an app");
  await window.click("Eidograph");
  await window.sees("Footbridge finds Eidograph whenever it is running");
  await window.inspect("add-eidograph");
  await window.click("Connect to Claude");
  await window.click("Add Eidograph");
  await window.sees("Eidograph is not running");
  await window.sees("Change address");
  await window.click("Advanced");
  await window.sees("Discovery file");
  await window.seesNo("Direct mode");
  await window.click("Permissions");
  await window.sees("The tools appear here once");
  await window.inspect("permissions-no-tools");

  const [app, stranger] = [await mockApp(computer), await mockApp(computer, { status: 404 })];
  await computer.footbridge("set", "eidograph", "--endpoint", stranger.url);
  await window.click("Overview");
  await window.sees("Server not found", "nav");
  assert.doesNotMatch(await window.text("main"), /HTTP|http:/);
  await window.inspect("wrong-address");
  assert.deepEqual(await window.mainButtons(), ["Change address"]);
  await window.click("Change address");
  await window.type("Address", app.url);
  await window.inspect("address");
  await window.click("Save");
  await window.sees("Eidograph is running, but Claude is not connected");
  await window.sees("Not connected", "nav");
  await window.inspect("not-set-up");

  await window.click("Test connection");
  await window.sees("Eidograph answers, but Claude cannot use it yet");
  await window.inspect("test-warned");
  assert.equal(computer.entry("eidograph"), undefined);

  await window.click("Close");
  await window.click("Options for Claude Code");
  await window.sees("What will change");
  await window.click("Connect");
  await window.sees("Connected everywhere If Claude Code is open, restart it");
});
