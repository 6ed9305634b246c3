// A stand-in for Claude Desktop uses real servers through the entries that Footbridge wrote for it. It has the limits
// in docs/clients.md, and is built on the one TypeScript client that refuses schemas in the same words.
// Takes the folder in which scripts/interop installed them, and a browser.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";

import { freePort, start } from "./launch.js";

const [installed, browser] = process.argv.slice(2);
const require = createRequire(join(installed, "desktop/"));
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const DESKTOP = "claude-ai";
const MAX_RESULT_BYTES = 1_000_000;

/** Small print on noise, which no format can pack into a megabyte without loss. */
const NOISY_PAGE = `<body style="margin:0"><canvas width=1280 height=720></canvas><script>
  const pen = document.querySelector("canvas").getContext("2d"), noise = pen.createImageData(1280, 720);
  noise.data.forEach((_, at) => (noise.data[at] = at % 4 === 3 ? 255 : 120 + Math.random() * 135));
  pen.putImageData(noise, 0, 0);
  pen.clearRect(40, 40, 500, 60);
  pen.font = "14px sans-serif";
  pen.fillText("The quick brown fox jumps over the lazy dog 0123456789", 50, 75);
</script>`;

/** Starts a server and sets Claude Desktop up for it. Gives a function that opens the entry as the named client. */
async function setUp(t, command) {
  const [home, port] = [mkdtempSync(join(tmpdir(), "footbridge-")), await freePort()];
  const [folder, env] = [join(home, ".config/Claude"), { HOME: home }];
  mkdirSync(folder, { recursive: true });
  await start(t, { command, home }, port);
  const footbridge = (...args) => execFileSync(process.env.FOOTBRIDGE_UNDER_TEST, args, { env });
  footbridge("add", "app", "--endpoint", `http://localhost:${port}/mcp`);
  footbridge("install", "app", "--client", "claude-desktop");
  const entry = JSON.parse(readFileSync(join(folder, "claude_desktop_config.json"))).mcpServers.app;
  const clients = [];
  t.after(async () => {
    await Promise.all(clients.map((client) => client.close()));
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  return async (name) => {
    const client = new Client({ name, version: "1.0.0" });
    clients.push(client);
    await client.connect(new StdioClientTransport({ ...entry, env }));
    const { tools, nextCursor } = await client.listTools();
    assert.equal(nextCursor, undefined);
    for (const tool of tools) assert.match(tool.name, /^[a-zA-Z0-9_-]{1,64}$/);
    return client;
  };
}

async function call(client, name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, result.content[0]?.text);
  assert.ok(Buffer.byteLength(JSON.stringify(result)) <= MAX_RESULT_BYTES, "the result is thrown away");
  return result;
}

test("Claude Desktop's stand-in calls a tool of server-everything whose schema it would refuse", async (t) => {
  const program = join(installed, "node_modules/.bin/mcp-server-everything");
  const open = await setUp(t, () => [process.execPath, program, "streamableHttp"]);
  const weather = (client) => call(client, "get-structured-content", { location: "Chicago" });
  await assert.rejects(weather(await open("another client")), /dialect/);

  const desktop = await open(DESKTOP);
  assert.equal((await call(desktop, "echo", { message: "Grüße" })).content[0].text, "Echo: Grüße");
  assert.equal(typeof (await weather(desktop)).structuredContent.temperature, "number");
});

test("Claude Desktop's stand-in gets a screenshot from Playwright that it would throw away", async (t) => {
  const program = join(installed, "playwright/node_modules/.bin/playwright-mcp");
  // Under scripts/isolated everyone is root, as whom Chromium has no sandbox.
  const options = ["--headless", "--isolated", "--no-sandbox", "--executable-path", browser];
  const open = await setUp(t, (port) => [process.execPath, program, "--port", port, ...options]);
  async function screenshot(client) {
    await call(client, "browser_navigate", { url: `data:text/html,${encodeURIComponent(NOISY_PAGE)}` });
    return (await call(client, "browser_take_screenshot", { type: "png" })).content.find(({ type }) => type === "image");
  }
  await assert.rejects(screenshot(await open("another client")), /thrown away/);

  const { data, mimeType } = await screenshot(await open(DESKTOP));
  assert.equal(mimeType, "image/jpeg");
  const picture = join(installed, "desktop/screenshot.jpg");
  writeFileSync(picture, Buffer.from(data, "base64"));
  t.diagnostic(`The picture that Claude gets is ${picture}`);
});
