/**
 * Queues features, runs the loop and reads status from a Deno script. See docs/reference/api.md.
 *
 * @module
 */
import { z } from "zod";
import { describeIssues } from "./src/core/documents/json_file.ts";
import { HarnessError } from "./src/core/error.ts";
import type { Entry } from "./src/core/events.ts";
import { type Track, TRACKS } from "./src/core/stages/tracks.ts";
import { forgetInheritedRepository } from "./src/exec/git/environment.ts";
import { type Harness, openHarness } from "./src/engine/harness/harness.ts";
import type * as loop from "./src/engine/loop/loop.ts";
import type { StartOptions } from "./src/engine/start.ts";
import type { FeatureStatus } from "./src/engine/status.ts";

export { VERSION } from "./src/exec/system/self.ts";
export { HarnessError };
export type { Entry, FeatureStatus };
export type LoopResult = loop.LoopResult;

/** The options of `queue add`, under the same names. */
export type AddOptions = Pick<StartOptions, "id" | "track" | "autoApprove" | "base" | "after" | "quick">;

export interface RunOptions
  extends Pick<loop.LoopOptions, "once" | "autoApprove" | "parallel" | "maxCostUsd" | "signal" | "onNotice"> {
  /** Hears each line of a feature's journal as it is written. */
  onEntry?(feature: string, entry: Entry): void;
}

const texts = z.array(z.string());

// A script may be untyped, and a mistyped limit must not mean no limit.
const addSchema = z.strictObject({
  id: z.string(),
  track: z.enum(Object.keys(TRACKS) as Track[]),
  autoApprove: z.boolean(),
  base: z.string(),
  after: z.string(),
  quick: z.strictObject({
    allow: texts,
    forbid: texts,
    forbidCommands: texts,
    checks: texts,
    testChanges: texts.or(z.literal(false)),
  }).partial(),
}).partial();

const runSchema = z.strictObject({
  once: z.boolean(),
  autoApprove: z.boolean(),
  parallel: z.int().positive(),
  maxCostUsd: z.number().positive(),
  signal: z.instanceof(AbortSignal),
  onEntry: z.function(),
  onNotice: z.function(),
}).partial();

/** Queues a request in the repository around `dir`, as `queue add` does. */
export async function addFeature(
  dir: string,
  request: string,
  options: AddOptions = {},
): Promise<FeatureStatus> {
  assertFits(addSchema, options);
  const harness = await openHarness(dir);
  return await harness.readStatus((await harness.add(request, options)).id);
}

/**
 * Runs the queue until each feature is committed or parked, as `loop` does. It prints nothing.
 * It removes `GIT_DIR` and the like from this process's environment.
 */
export async function runLoop(dir: string, options: RunOptions = {}): Promise<LoopResult> {
  assertFits(runSchema, options);
  forgetInheritedRepository();
  const harness = await openHarness(dir);
  const { result } = await harness.runQueue({
    ...options,
    onEntry: (entry, { id }) => options.onEntry?.(id, entry),
  });
  return result;
}

/** Where one feature stands. Throws a {@linkcode HarnessError} if there is no such feature. */
export async function featureStatus(dir: string, id: string): Promise<FeatureStatus> {
  return await (await openHarness(dir)).readStatus(id);
}

/** Where every feature stands, as `status --json` prints it. One that cannot be read is under `errors`. */
export async function allStatuses(dir: string): ReturnType<Harness["readStatuses"]> {
  return await (await openHarness(dir)).readStatuses();
}

function assertFits(schema: z.ZodType, options: unknown): void {
  const { error } = schema.safeParse(options);
  if (error) throw new HarnessError("usage", `Bad options: ${describeIssues(error).join("; ")}`);
}
