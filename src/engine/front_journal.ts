// A journal of a front's own, for what it has to remember across restarts. One process holds it at a time.
import { HarnessError } from "../core/error.ts";
import type { Lease } from "../store/store.ts";
import type { Project } from "./feature/project.ts";

export interface FrontJournal extends Lease {
  /** As they were when it was opened. */
  lines: string[];
  append(line: string): Promise<void>;
}

/** Undefined if another process has it. */
export async function holdJournal({ store }: Project, front: string): Promise<FrontJournal | undefined> {
  // No feature's id starts with an underscore.
  const name = `_${front}`;
  const lease = await store.lease(name);
  if (!lease) return undefined;
  const lines = await store.read(name);
  let position = lines.length;
  return {
    lines,
    lost: lease.lost,
    async append(line) {
      if (await store.append(name, position, [line])) return void position++;
      throw new HarnessError("operational", `Another process has written to the journal ${name}`, {
        hint: "Stop it, and start this one again",
      });
    },
    [Symbol.asyncDispose]: async () => await lease[Symbol.asyncDispose](),
  };
}
