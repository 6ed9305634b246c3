import assert from "node:assert/strict";
import { claude, mockApp } from "./support/apps.js";
import { scenario } from "./support/scenario.js";
import { eventually } from "./support/wait.js";
import { KEYS, Window } from "./support/window.js";

const PIXEL = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

scenario("what does not apply to this app or this computer is not shown", async (computer) => {
  const window = await Window.open(computer);
  await window.sees("No apps found yet");
  assert.doesNotMatch(await window.text(), /Eidograph|MCP/);

  const app = await mockApp(computer);
  await computer.footbridge("add", "obsidian", "--endpoint", (await mockApp(computer, { token: "wanted" })).url);
  await computer.footbridge("add", "lab", "--endpoint", app.url);
  await computer.footbridge("install", "lab");
  await window.click("lab", "nav");
  await window.sees("lab is connected. Try it.");
  await window.sees("Claude Code", "main ul");
  assert.doesNotMatch(await window.text("main"), /Claude Desktop|1\.0|irect mode/);
  await window.click("Advanced");
  await window.sees("Direct mode");
  assert.doesNotMatch(await window.text("main"), /iscovery file|do not apply|Sign in/);
  await window.click("Obsidian", "nav");
  await window.sees("Obsidian needs its API key");
  await window.sees("Enter API key");
  await window.sees("With several vaults open, each needs a port of its own");
  assert.doesNotMatch(await window.text("main"), /token/);

  app.quit();
  await window.click("lab", "nav");
  await window.click("Test connection");
  await window.sees("lab is not running", "dialog");
  assert.match(await window.text("dialog"), /^Test connection lab is not running/);
  await window.click("Details of each step");
  await window.sees("Failed", "dialog ol");
  assert.doesNotMatch(await window.text("dialog ol"), /Skipped|Tools/);
});

scenario("an app has the icon that it declares inline, and each kind of app looks different", async (computer) => {
  const elsewhere = await mockApp(computer);
  for (const [name, src] of [["inline", PIXEL], ["linked", elsewhere.url]]) {
    await computer.footbridge("add", name, "--endpoint", (await mockApp(computer, { icons: [{ src }] })).url);
    await computer.footbridge("install", name);
  }
  const window = await Window.open(computer);
  await eventually("the icon is drawn", () => window.run((src) => document.querySelector(`header img[src="${src}"]`)?.naturalWidth, PIXEL));
  await window.click("linked", "nav");
  await window.sees("linked is connected");
  assert.deepEqual([await window.run(() => document.querySelectorAll("main img").length), elsewhere.requests], [0, []]);

  await window.click("Add an app");
  await window.sees("Which app should Claude work with?");
  const looks = await window.run(() => [...document.querySelectorAll("main li .tile")].map((tile) => `${getComputedStyle(tile).color} ${tile.innerHTML}`));
  assert.ok(new Set(looks).size >= 6);
});

scenario("the window opens on the app that needs attention, and arrow keys move through the sidebar", async (computer) => {
  const [app, locked] = [await mockApp(computer), await mockApp(computer, { token: "wanted" })];
  for (let number = 10; number < 29; number++) await computer.footbridge("add", `app-${number}`, "--endpoint", `${app.url}/${number}`);
  await computer.footbridge("add", "workshop", "--endpoint", locked.url);
  const window = await Window.open(computer);
  await window.sees("workshop", "h1");
  await eventually("it is in sight in the sidebar", () => window.isInSight("nav [aria-current]"));
  assert.doesNotMatch(await window.text(".verdict"), /Sign in/);
  await window.inspect("opens-on-attention");

  await window.click("workshop", "nav");
  await window.press(KEYS.up, KEYS.up, KEYS.down, KEYS.enter);
  await window.sees("app-28", "h1");
  await window.press(KEYS.end);
  assert.equal(await window.focused(), "Settings");
  await window.press(KEYS.down);
  assert.match(await window.focused(), /^app-10/);
});

scenario("a half-filled form and a search survive a visit to Help", async (computer) => {
  const app = await mockApp(computer);
  await computer.footbridge("add", "lab", "--endpoint", app.url);
  await computer.footbridge("install", "lab");
  await (await claude(computer, computer.entry("lab"))).call("echo");
  const window = await Window.open(computer);
  const typed = () => window.run(() => [...document.querySelectorAll("main:not([hidden]) :is(textarea, input:not([role]))")].map((box) => box.value));
  async function visitHelp(wayBack) {
    await window.click("Help");
    await window.sees("Using Footbridge");
    await window.click(wayBack);
    await window.seesNo("Using Footbridge");
  }

  await window.click("Activity");
  await window.type("Search calls", "ech");
  await visitHelp("lab");
  assert.deepEqual(await typed(), ["ech"]);

  await window.click("Add an app");
  await window.click("Another app");
  const half = { Address: "nas.local", "Access token": "half-a-t", Name: "Cellar" };
  for (const [box, text] of Object.entries(half)) await window.type(box, text);
  for (const wayBack of ["Back", "Add an app"]) {
    await visitHelp(wayBack);
    assert.deepEqual(await typed(), Object.values(half));
  }
});
