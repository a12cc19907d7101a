// Reads the JSON files that people edit, with errors that say where to look.
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { HarnessError } from "../error.ts";
import { assertText, MAX_JSON_DEPTH } from "../limits.ts";
import { nameCharacter, normalizeText } from "../text.ts";

/** Parses `text` against `schema`. `name` and `hint` go into the error if it does not fit. */
export function parseJson<T>(text: string, schema: z.ZodType<T>, name: string, hint: string): T {
  assertText(name, text);
  const value = readValue(normalizeText(text), name, hint);
  if (isDeeperThan(MAX_JSON_DEPTH, value)) throw tooDeep(name, hint);
  // A file is read too seldom for compiling its schema to pay off.
  const result = schema.safeParse(value ?? {}, { jitless: true });
  if (result.success) return result.data;
  throw new HarnessError("operational", `${name}: ${describeIssues(result.error).join("; ")}`, { hint });
}

function readValue(source: string, name: string, hint: string): unknown {
  try {
    // Many times faster on a long queue. Only a file with comments or a fault needs the other parser.
    return JSON.parse(source);
  } catch {
    return readLeniently(source, name, hint);
  }
}

function readLeniently(source: string, name: string, hint: string): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    // The parser reports every fault but a stack overflow.
    throw tooDeep(name, hint);
  }
  if (!errors[0]) return value;
  const lines = source.slice(0, errors[0].offset).split("\n");
  const position = `${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  const cause = printParseErrorCode(errors[0].error).replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
  const found = cause === "invalid symbol" ? ` ${nameCharacter(source, errors[0].offset)}` : "";
  throw new HarnessError("operational", `${name}:${position}: Not valid JSON: ${cause}${found}`, { hint });
}

function tooDeep(name: string, hint: string): HarnessError {
  const message = `${name}: The JSON is nested more than ${MAX_JSON_DEPTH} levels deep`;
  return new HarnessError("operational", message, { hint });
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

/** Undefined unless the text is strict JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** What can be made out of a file that may be half edited, where a fault is not ours to report. */
export function salvageJson(text: string): unknown {
  try {
    return parse(text);
  } catch {
    // Only a stack overflow is thrown.
    return undefined;
  }
}

/** An object in which `null` is the same as leaving the key out, as scripts that write such files mean it. */
export function ignoringNulls<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess(
    (value) =>
      value && typeof value === "object" && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).filter(([, inner]) => inner !== null))
        : value,
    schema,
  );
}

export function describeIssues({ issues }: z.ZodError): string[] {
  return issues.slice(0, 5).map(({ path, message }) => `${path.join(".") || "top level"}: ${message}`);
}

export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
