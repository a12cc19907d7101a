// Reads rules.toml. Unknown keys are errors: a misspelt rule would otherwise protect nothing, silently.
import { resolve } from "node:path";
import { parse as parseToml, TomlError } from "smol-toml";
import { z } from "zod";
import { describeIssues } from "../../core/documents/json_file.ts";
import { HarnessError, messageOf } from "../../core/error.ts";
import { normalizeEntry } from "../../core/footprint.ts";
import { FILE_LIMITS, MAX_PATH_LENGTH } from "../../core/limits.ts";
import { nameCharacter, normalizeText } from "../../core/text.ts";
import { readLimited } from "../../exec/system/files.ts";
import { RULES_FILE } from "../project/has_rules.ts";

const listOf = <T>(item: z.ZodType<T>) =>
  z.preprocess((value) => typeof value === "string" ? [value] : value, z.array(item));

const globs = listOf(
  z.string().trim().min(1).max(MAX_PATH_LENGTH, `A glob has at most ${MAX_PATH_LENGTH} characters`)
    .refine((glob) => !glob.startsWith("!"), "A glob cannot be negated")
    .transform(normalizeEntry).pipe(z.string("Expected a path inside the repository")),
);
const reason = z.string().optional();

const limitSchema = z.strictObject({
  metric: z.enum(["lines", "fan_in", "fan_out", "complexity", "file_symbols"]),
  scope: z.enum(["file", "symbol"]).default("file"),
  max: z.number().nonnegative(),
  exclude: globs.default([]),
  reason,
}).refine(
  ({ metric, scope }) => metric !== "file_symbols" || scope === "file",
  'file_symbols needs scope = "file"',
);

const rulesSchema = z.strictObject({
  version: z.literal(1, "This program reads version 1").default(1),
  layers: z.record(z.string(), globs).default({}),
  rules: z.strictObject({
    forbidden: z.array(z.strictObject({ from: z.string(), to: z.string(), reason })).default([]),
    allowed_dependents: z.array(z.strictObject({ layer: z.string(), only: listOf(z.string()), reason }))
      .default([]),
    limit: z.array(limitSchema).default([]),
    no_new_dependents: z.array(z.strictObject({ paths: globs, reason })).default([]),
  }).prefault({}),
});

export type Limit = z.infer<typeof limitSchema>;
export type Rules = z.infer<typeof rulesSchema>["rules"] & { file: string; layers: Record<string, string[]> };

/** Undefined if the usual file is missing. One that is asked for by name has to exist. */
export function loadRules(dir: string, file?: string): Rules | undefined {
  const name = file ?? RULES_FILE;
  let text: string | undefined;
  try {
    text = readLimited(resolve(dir, name), FILE_LIMITS.rules, name);
  } catch (cause) {
    throw cause instanceof HarnessError ? cause : invalidRules(name, messageOf(cause));
  }
  if (text !== undefined) return parseRules(text, name);
  if (file === undefined) return undefined;
  throw new HarnessError("operational", `There is no rules file ${file}`, {
    hint: "Check the path given to --rules",
  });
}

export function parseRules(text: string, file: string): Rules {
  if (text.includes("\0")) throw invalidRules(file, "The file is not UTF-8 text");
  const result = rulesSchema.safeParse(readToml(normalizeText(text), file));
  if (!result.success) throw invalidRules(file, describeIssues(result.error).join("; "));
  const { layers, rules } = result.data;
  const unknown = [
    ...rules.forbidden.flatMap(({ from, to }) => [from, to]),
    ...rules.allowed_dependents.flatMap(({ layer, only }) => [layer, ...only]),
  ].find((name) => !Object.hasOwn(layers, name));
  if (unknown === undefined) return { file, layers, ...rules };
  throw invalidRules(
    file,
    `No layer is named "${unknown}"; [layers] has ${Object.keys(layers).join(", ") || "none"}`,
  );
}

export function invalidRules(place: string, cause: string): HarnessError {
  const hint = "Correct the file, then run: agent-harness check";
  return new HarnessError("operational", `${place}: ${cause}`, { hint });
}

function readToml(text: string, file: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const rest = text.split("\n")[error.line - 1]?.slice(error.column - 1) ?? "";
    const found = /^\P{ASCII}/u.test(rest) ? `, at ${nameCharacter(rest, 0)}` : "";
    throw invalidRules(`${file}:${error.line}:${error.column}`, error.message.split("\n")[0] + found);
  }
}
