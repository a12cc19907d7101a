// Reads the JSON files that people edit, with errors that say where to look.
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { HarnessError } from "../core/error.ts";
import { nameCharacter, normalizeText } from "../core/text.ts";

const MAX_JSON_LENGTH = 50_000_000;

/** Parses `text` against `schema`. `name` and `hint` go into the error if it does not fit. */
export function parseJson<T>(text: string, schema: z.ZodType<T>, name: string, hint: string): T {
  if (text.length > MAX_JSON_LENGTH) {
    throw new HarnessError("operational", `${name}: The file is over the limit of 50 MB`, { hint });
  }
  if (text.includes("\0")) {
    throw new HarnessError("operational", `${name} is not UTF-8 text`, {
      hint: "Save it as UTF-8, then run the command again",
    });
  }
  const source = normalizeText(text);
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (cause) {
    // The parser reports every fault but a stack overflow.
    throw new HarnessError("operational", `${name}: The JSON is nested too deeply`, { hint, cause });
  }
  if (errors[0]) {
    const lines = source.slice(0, errors[0].offset).split("\n");
    const position = `${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    const cause = printParseErrorCode(errors[0].error).replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
    const found = cause === "invalid symbol" ? ` ${nameCharacter(source, errors[0].offset)}` : "";
    throw new HarnessError("operational", `${name}:${position}: Not valid JSON: ${cause}${found}`, { hint });
  }
  const result = schema.safeParse(value ?? {});
  if (result.success) return result.data;
  throw new HarnessError("operational", `${name}: ${describeIssues(result.error).join("; ")}`, { hint });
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
