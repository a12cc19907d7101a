// What the CLIs' event schemas are made of. A field that a release drops or changes costs only that field.
import { z } from "zod";
import type { Report } from "./adapter.ts";

export const count = z.number().nonnegative().catch(0);
export const text = z.string().catch("");
export const optionalText = z.string().optional().catch(undefined);
export const optionalNumber = z.number().optional().catch(undefined);

const SUBJECT_KEYS = "command CommandLine file_path filePath notebook_path pattern path url query description"
  .split(" ");

/** A tool's input, reduced to what it acts on. */
export const subject = z.record(z.string(), z.unknown()).catch({})
  .transform((input) =>
    SUBJECT_KEYS.map((key) => input[key]).find((value) => typeof value === "string") ?? ""
  );

/** A reader that passes over every event that `schema` does not know. */
export function readerOf<Event>(
  schema: z.ZodType<Event>,
  read: (event: Event) => Report[],
): (value: unknown) => Report[] {
  return (value) => {
    const parsed = schema.safeParse(value);
    return parsed.success ? read(parsed.data) : [];
  };
}
