import assert from "node:assert/strict";
import { errandsDone } from "../../exec/system/errands.ts";
import { sendNotice } from "./send.ts";

Deno.test("each notice of a burst has its own time, and a dead address is waited for once", async () => {
  const [timers, posts, real] = [[], [], { fetch, timeout: AbortSignal.timeout }];
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => void ([globalThis.fetch, AbortSignal.timeout] = [real.fetch, real.timeout]));
  AbortSignal.timeout = () => timers[timers.push(new AbortController()) - 1].signal;
  // Each request uses up all the time that is running.
  globalThis.fetch = (_url, { body, signal }) => {
    const isLate = signal.aborted;
    if (!isLate) posts.push(JSON.parse(body).text);
    for (const timer of timers) timer.abort();
    return isLate || body.includes("dead") ? Promise.reject(signal.reason) : Promise.resolve(new Response());
  };
  const config = { notify: { url: "http://127.0.0.1/" }, workspace: { copy: [] } };
  for (const burst of [["a", "b", "dead", "dropped"], ["c"]]) {
    for (const text of burst) sendNotice({ config }, { event: "landed", feature: "f", text, next: null });
    await errandsDone();
  }
  assert.deepEqual(posts, ["a", "b", "dead", "c"]);
});
