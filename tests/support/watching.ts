// A running `loop --watch`, and what it has printed.
import { PROGRAM, type TestProject } from "./project.ts";

export async function watching(project: TestProject, flags: string[] = [], wrapper: string[] = []) {
  const child = project.spawn([...wrapper, PROGRAM, "loop", "--watch", ...flags], { stdout: "null" });
  let [log, hasEnded] = ["", false];
  const ended = child.stderr.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => void (log += text) }))
    .then(() => child.status).then(({ code }) => log += `exit ${code}`).finally(() => hasEnded = true);
  const loop = {
    pid: child.pid,
    log: () => log,
    async until(condition: RegExp | (() => boolean)) {
      const deadline = Date.now() + 120_000;
      while (!(condition instanceof RegExp ? condition.test(log) : condition())) {
        if (hasEnded || Date.now() > deadline) throw new Error(`Waited in vain for ${condition}\n${log}`);
        await new Promise((resolve) => setTimeout(resolve, 25));
      }
    },
    async [Symbol.asyncDispose]() {
      if (!hasEnded) child.kill("SIGTERM");
      await ended;
    },
  };
  await loop.until(/Watching the queue/);
  return loop;
}
