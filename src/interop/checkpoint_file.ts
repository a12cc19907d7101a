// Reads agent-loop's plan_checkpoints.json.
import { z } from "zod";
import { normalizeText, printable } from "../core/text.ts";
import { ignoringNulls, parseJson } from "../core/documents/json_file.ts";
import { MAX_TASKS } from "../core/documents/plan.ts";

/** Notes are often pasted from a terminal, and a NUL would make the documents unreadable. */
const prose = z.string("Expected text").overwrite((text) => printable(normalizeText(text))).trim();
const words = prose.min(1, "Must not be empty");
/** Null and the empty string are how people write "none". */
const setting = z.string("Expected text").trim().regex(/^[^\r\n]*$/, "Must be one line").nullish()
  .transform((text) => text || undefined);
const commands = { build_cmd: setting, test_cmd: setting, lint_cmd: setting };
const WHOLE_NUMBER = "Expected a whole number, 0 or more";

const checkpointSchema = z.object({
  id: words,
  name: words,
  status: z.string("Expected text").trim().toLowerCase()
    .pipe(z.enum(["pending", "built", "approved"], "Expected pending, built or approved")).default("pending"),
  scope: words,
  exit_criteria: z.array(words, "Expected a list of criteria").min(1, "Needs at least one criterion"),
  attempts: z.int(WHOLE_NUMBER).min(0, WHOLE_NUMBER).default(0),
  review_notes: prose.default(""),
  ...commands,
});

const fileSchema = z.object({
  plan_file: setting,
  branch: words,
  project: z.object({ ...commands, verify_in_review: z.boolean().optional() }).nullish(),
  models: z.strictObject({ developer: setting, reviewer: setting }).nullish(),
  checkpoints: z.array(ignoringNulls(checkpointSchema), "Expected a list of checkpoints")
    .min(1, "Needs at least one checkpoint")
    .max(MAX_TASKS, `Holds at most ${MAX_TASKS}: split the plan`)
    .superRefine((checkpoints, context) =>
      checkpoints.forEach(({ id }, index) => {
        const first = checkpoints.findIndex((other) => other.id === id);
        const message = `"${id}" is the id of checkpoints.${first} too`;
        if (first < index) context.addIssue({ code: "custom", path: [index, "id"], message });
      })
    ),
});

export type Checkpoint = z.infer<typeof checkpointSchema>;
export type CheckpointFile = z.infer<typeof fileSchema>;

export function parseCheckpointFile(text: string, name: string): CheckpointFile {
  return parseJson(text, fileSchema, name, "Correct the file, then import it again. Lists count from 0");
}

/** The commands of the project or of one checkpoint, by the name of their check. */
export function commandsIn(holder: CheckpointFile["project"]): Record<string, string> {
  const named = { build: holder?.build_cmd, test: holder?.test_cmd, lint: holder?.lint_cmd };
  return Object.fromEntries(
    Object.entries(named).flatMap(([name, command]) => command ? [[name, command]] : []),
  );
}
