// What a tool is, and what it may ask of its host. Only server.ts knows how either crosses the wire.
import { isAbsolute } from "node:path";
import { z } from "zod";
import { HarnessError } from "../../core/error.ts";
import { type Harness, openHarness } from "../../engine/harness/harness.ts";
import { exists } from "../../exec/system/files.ts";
import { pathWithin } from "../../exec/system/paths.ts";

export interface Host {
  /** The client's name for itself. */
  name: string;
  signal: AbortSignal;
  progress(message: string): void;
  /** Puts a question to the person, past the model. Undefined if the client cannot, or has nobody to ask. */
  elicit(question: string, choices: readonly string[]): Promise<Choice | "declined" | undefined>;
  /** Asks the client's model. Undefined if the client does not offer it. */
  sample(prompt: string): Promise<string | undefined>;
}

export interface Choice {
  decision: string;
  text?: string;
}

export interface Context {
  harness: Harness;
  host: Host;
}

/** `runs` is for a tool that may run the project's checks, hooks or agents, which can do anything. */
export type Effect = "reads" | "replaces" | "runs";

/** Some clients show a model only the structured result, so `text` is part of it. */
export type Result = { text: string } & Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  effect: Effect;
  input: z.ZodObject;
  output: z.ZodObject;
  call(input: Record<string, unknown>, host: Host): Promise<Result>;
}

interface Definition<Shape extends z.ZodRawShape, Output extends z.ZodObject>
  extends Pick<Tool, "name" | "description" | "effect"> {
  input: Shape;
  output: Output;
  run(input: z.infer<z.ZodObject<Shape>>, context: Context): Promise<z.infer<Output> & Result>;
}

export const threadId = z.string().min(1).describe("The feature's id");

const projectDir = z.string().min(1).optional().describe(
  "A folder of the repository; by default the server's",
);

export function tool<Shape extends z.ZodRawShape, Output extends z.ZodObject>(
  { input, run, ...about }: Definition<Shape, Output>,
): Tool {
  return {
    ...about,
    // Strict, since a misspelt limit must not be dropped in silence.
    input: z.strictObject({ ...input, project_dir: projectDir }),
    async call(given, host) {
      const harness = await harnessAt(projectDir.parse(given.project_dir));
      return await run(z.object(input).parse(given), { harness, host });
    },
  };
}

/** A host's own tools take absolute paths, so it sends those too. One that leads outside is left to be refused. */
export function fromTop({ root }: Harness, paths: string[] = []): string[] {
  return paths.map((path) => isAbsolute(path) && pathWithin(root, path) || path);
}

function harnessAt(folder: string | undefined): Promise<Harness> {
  if (folder === undefined || exists(folder)) return openHarness(folder);
  throw new HarnessError("usage", `There is no folder ${folder}`, {
    hint: "Give the repository's absolute path as project_dir, or leave it out",
  });
}
