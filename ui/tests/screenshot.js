// Takes docs/screenshot.png from the real window. Build first, with scripts/test.

import path from "node:path";
import { claude, mockApp, sampleApp } from "./support/apps.js";
import { Computer } from "./support/computer.js";
import { Window } from "./support/window.js";

const computer = await Computer.start({ scale: 2 });
try {
  const closed = await mockApp(computer);
  closed.quit();
  await computer.footbridge("add", "indigo", "--endpoint", closed.url);
  computer.write(".config/Claude/claude_desktop_config.json", "{}");
  await sampleApp(computer, "--token", "sample");

  const window = await Window.open(computer);
  await window.click("Add an app");
  await window.click("Connect Sample Notes");
  await window.sees("offers 5 tools");
  await computer.footbridge("install", "sample-notes", "--client", "claude-desktop");
  await claude(computer, computer.entry("sample-notes"));
  await window.sees("Claude Code is using it right now");
  await window.seesNo("Not set up");
  await window.resize(900, 542);
  await window.click("Overview");
  await window.run(() => document.querySelector("main").style.setProperty("overflow", "hidden"));
  await window.screenshot(path.resolve(import.meta.dirname, "../../docs/screenshot.png"));
} finally {
  await computer.stop();
}
