import assert from "node:assert/strict";
import { claude, mockApp, sampleApp } from "./support/apps.js";
import { scenario } from "./support/scenario.js";
import { eventually } from "./support/wait.js";
import { KEYS, Window } from "./support/window.js";

scenario("a running bridge obeys the Permissions tab, and its calls appear under Activity", async (computer) => {
  await sampleApp(computer);
  const window = await Window.open(computer);
  await window.click("Connect Sample Notes");
  await window.click("Activity");
  await window.sees("No calls yet");
  await window.inspect("activity-empty");

  const client = await claude(computer, computer.entry("sample-notes"));
  const answers = (tool, values, pattern) => eventually(`${tool} answers ${pattern}`, async () => pattern.test(await client.call(tool, values)));
  const saved = () => computer.settings().connections["sample-notes"];
  await client.call("search_notes", { words: "lemons", password: "hunter2" });
  await window.sees("lemons", "#panel li");
  assert.doesNotMatch(await window.text(), /hunter2|Oat milk/);

  await window.click("Permissions");
  await window.click("read_note");
  await window.sees("4 of 5 tools allowed");
  await answers("read_note", { title: "Groceries" }, /blocked.*switched off/);

  await window.click("Look only");
  await window.sees("2 of 5 tools allowed");
  await answers("add_note", { title: "A", text: "b" }, /read-only/);
  await window.click("add_note");
  await answers("add_note", { title: "A", text: "b" }, /Saved A/);

  await window.click("Run slow calls in the background");
  await window.sees("Restart Claude Desktop after turning this on");
  await window.type("seconds or longer", `20${KEYS.enter}`);
  await eventually("the delay is saved", () => saved().jobAfterSeconds === 20);
  await window.click("Limit how often");
  await window.type("calls a minute", `0${KEYS.enter}`);
  await window.sees("Enter a whole number");
  await window.inspect("limit-refused");
  assert.equal(saved().callsPerMinute, 60);
  await window.type("calls a minute", `1${KEYS.enter}`);
  await eventually("the limit is saved", () => saved().callsPerMinute === 1);
  await answers("list_notes", {}, /a minute/);
  await window.inspect("permissions-restricted");
  await window.click("Undo my 2 changes");
  await window.sees("3 of 5 tools allowed");

  await window.click("Activity");
  await window.click("Problems only");
  await window.sees("switched off");
  await window.seesNo("lemons");
  await window.inspect("activity-problems");
  await window.type("Search calls", "add_note");
  await window.seesNo("read_note");
  await window.click("Record activity");
  await eventually("recording is off", () => saved().activityOff);
  await window.click("Clear…");
  await window.inspect("activity-clear");
  await window.click("Clear");
  await window.sees("Nothing is being recorded");
  await window.inspect("activity-off");
});

scenario("of a thousand tools only those near the screen are built, and any can be found and switched", async (computer) => {
  const tools = Array.from({ length: 1000 }, (_, index) => ({ name: `tool_${index}`, description: `Works on item number ${index}.` }));
  (await mockApp(computer, { tools })).publish(".local/share/eidograph.metaphor.projects/server.json");
  const window = await Window.open(computer);
  const rows = () => window.run(() => document.querySelectorAll("#panel li").length);

  await window.click("Connect Eidograph");
  await window.click("Permissions");
  await window.sees("1,000 of 1,000 tools allowed");
  const atFirst = await rows();
  assert.ok(atFirst < 100, `${atFirst} rows`);
  await window.run(() => document.querySelector("#panel li:last-child").scrollIntoView());
  await eventually("scrolling brings more", async () => (await rows()) > atFirst);

  await window.type("Search tools", "ITEM 987");
  await eventually("one tool is left", async () => (await rows()) === 1);
  await window.click("tool_987");
  await window.sees("999 of 1,000 tools allowed");
  assert.deepEqual(computer.settings().connections, { eidograph: { preset: "eidograph", denyTools: ["tool_987"] } });

  await window.resize(760, 520);
  for (const tab of ["Overview", "Activity", "Advanced", "Permissions"]) {
    await window.click(tab);
    await window.sees(tab, "[aria-selected=true]");
    const spill = await window.run(() => document.querySelector("main").scrollWidth - document.querySelector("main").clientWidth);
    assert.equal(spill, 0, `${tab} fits the smallest window`);
  }
  await window.sees("tools allowed");
  await window.inspect("smallest");
});
