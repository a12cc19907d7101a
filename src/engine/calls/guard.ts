// Gives an agent's process the gates that `/feature` has, whether or not `init` was run.
// The hook runs in the agent's sandbox, out of the journal's reach, so it leaves its rulings in a file.
import { join } from "node:path";
import { z } from "zod";
import { jsonLines } from "../../agents/json_lines.ts";
import type { CallRequest } from "../../agents/provider.ts";
import type { AgentStep } from "../../core/stages/stage.ts";
import { printable } from "../../core/text.ts";
import { ANYWHERE } from "../../core/write_gates.ts";
import { writerFor } from "../../core/writer.ts";
import { remove, writeAtomic } from "../../exec/system/files.ts";
import { realPath } from "../../exec/system/paths.ts";
import { selfCommand } from "../../exec/system/self.ts";
import type { Guard } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { recordRuling } from "../feature/rulings.ts";

export interface CallGuard extends AsyncDisposable {
  hook: CallRequest["guard"];
  /** Journals what the hook has ruled since the last time. */
  takeRulings(): void;
}

/** The agent can write that file too, so it says nothing of which call or task a ruling is about. */
const text = z.string().transform((given) => printable(given).slice(0, 1000));
const noteSchema = z.object({
  decision: z.enum(["refused", "asked"]),
  rule: text,
  evidence: text,
  stray: text.optional(),
  tool: text,
  id: text.optional(),
  session: text.optional(),
});
const MOST_BYTES = 200_000;

export function guardCall(feature: Feature, call: string, step: AgentStep, workspace: string): CallGuard {
  // What a reviewer writes is thrown away, and of what the tester writes only new tests are taken.
  const writer = step.kind === "implement"
    ? writerFor(feature.facts(), step.task)
    : { task: step.task, patterns: step.kind === "draft" ? undefined : ANYWHERE };
  const path = join(feature.dir, "guards", `${call}.json`);
  const rulings = join(feature.dir, "guards", `${call}.rulings`);
  const calls = [{ call, step, ...writer }];
  const guard: Guard = { v: 1, feature: feature.id, root: realPath(workspace), calls, rulings };
  writeAtomic(path, JSON.stringify(guard));
  const notes = Deno.openSync(rulings, { create: true, read: true, write: true });

  let recorded = Promise.resolve();
  const take = jsonLines((line) => {
    const note = noteSchema.safeParse(line).data;
    if (note) {
      recorded = Promise.all([recorded, recordRuling(feature, { ...note, calls }, note)]).then(
        () => {},
        () => {},
      );
    }
  });
  const decoder = new TextDecoder();
  let room = new Uint8Array(MOST_BYTES);
  function takeRulings(): void {
    const size = notes.readSync(room) ?? 0;
    take(decoder.decode(room.subarray(0, size), { stream: true }));
    room = room.subarray(size);
  }

  return {
    hook: {
      command: [...selfCommand(), "hook", "pre-tool-use", "--guard", path],
      readable: [path],
      writable: [rulings],
    },
    takeRulings,
    async [Symbol.asyncDispose]() {
      using _notes = notes;
      takeRulings();
      for (const file of [path, rulings]) remove(file);
      await recorded;
    },
  };
}
