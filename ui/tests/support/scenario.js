import { test } from "node:test";
import { Computer } from "./computer.js";

/** A test on a scratch computer of its own. THEME=dark runs it in the dark theme. */
export function scenario(name, body, options = {}) {
  test(name, { timeout: 300_000 }, async (context) => {
    const computer = await Computer.start({ dark: process.env.THEME === "dark", ...options });
    context.after(() => computer.stop());
    await body(computer);
  });
}
