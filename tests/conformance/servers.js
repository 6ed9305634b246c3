// Clients of both eras use real servers through the bridge, across a restart of each server.
// Takes the folder in which scripts/interop installed them.

import assert from "node:assert/strict";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";

import { Bridge, LEGACY, MODERN } from "./bridge.js";
import { freePort, start } from "./launch.js";

const installed = process.argv[2];

const everything = (transport, path) => ({
  name: `server-everything (${transport})`,
  path,
  command: () => [process.execPath, join(installed, "node_modules/.bin/mcp-server-everything"), transport],
  progress: ["trigger-long-running-operation", { duration: 0.2, steps: 2 }],
  questions: [
    ["trigger-sampling-request", { prompt: "Hello" }, /A sampled reply/],
    ["trigger-elicitation-request", {}, /Ada/],
  ],
});

const python = {
  name: "Python mcp",
  path: "/mcp",
  command: (port) => [join(installed, "python/bin/python"), join(import.meta.dirname, "python_server.py"), port],
  progress: ["count", {}],
  questions: [],
};

async function use(bridge, server) {
  assert.ok((await bridge.tools()).some(({ name }) => name === "echo"));
  assert.equal(await bridge.call("echo", { message: "Grüße" }), "Echo: Grüße");
  const [{ uri }] = (await bridge.request("resources/list")).resources;
  assert.equal((await bridge.request("resources/read", { uri })).contents[0].uri, uri);
  const [{ name }] = (await bridge.request("prompts/list")).prompts;
  assert.ok((await bridge.request("prompts/get", { name })).messages.length > 0);
  bridge.notifications.length = 0;
  await bridge.call(...server.progress, { progressToken: "bar" });
  assert.ok(bridge.notifications.some(({ params }) => params?.progressToken === "bar"));
  for (const [tool, args, answered] of server.questions) assert.match(await bridge.call(tool, args), answered);
}

for (const server of [everything("streamableHttp", "/mcp"), everything("sse", "/sse"), python]) {
  for (const version of [LEGACY, MODERN]) {
    test(`a ${version} client uses ${server.name}`, { timeout: 180_000 }, async (t) => {
      const port = await freePort();
      let stop = await start(t, server, port);
      const bridge = new Bridge(`http://127.0.0.1:${port}${server.path}`, version);
      t.after(() => bridge.close());
      await bridge.open();
      await use(bridge, server);

      await stop();
      stop = await start(t, server, port);
      await use(bridge, server);

      await stop();
      await assert.rejects(bridge.call("echo", { message: "Anyone?" }), /not running/);
      assert.ok((await bridge.tools()).some(({ name }) => name === "echo"));
      await start(t, server, port);
      await use(bridge, server);
    });
  }
}
