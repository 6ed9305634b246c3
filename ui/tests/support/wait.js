import { setTimeout as sleep } from "node:timers/promises";

const TIMEOUT = 1000 * (process.env.WAIT_TIMEOUT_SECONDS ?? 60);

/** Tries until `attempt` returns something truthy. The limit is generous, since the machine may be busy. */
export async function eventually(what, attempt) {
  const end = Date.now() + TIMEOUT;
  for (;;) {
    let cause;
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > end) throw new Error(`Gave up waiting until ${what}`, { cause });
    await sleep(80);
  }
}
