// Starts a real server for the length of one test.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

async function until(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 600, `gave up waiting for ${holds}`);
    await setTimeout(100);
  }
}

/** Returns once the server listens, with a function that kills it. */
export async function start(t, server, port) {
  const [program, ...args] = server.command(port);
  const child = spawn(program, args, { env: { PORT: port, HOME: server.home }, cwd: server.home, stdio: "ignore" });
  t.after(() => child.kill("SIGKILL"));
  await until(() => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => socket.destroy(),
      () => false,
    );
  });
  return () => child.kill("SIGKILL") && once(child, "close");
}
