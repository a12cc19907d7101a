// The config as a JSON Schema, for editors and for the manual.
import { z } from "zod";
import { configSchema } from "../../core/config.ts";
import { CONFIG_FILE } from "./config.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export function configJsonSchema(): JsonSchema {
  const { $schema, ...schema } = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
  return { $schema, title: CONFIG_FILE, ...JSON.parse(JSON.stringify(schema), asWritten) };
}

/** Spells out the string form of an object, and drops the bound that zod puts on every integer. */
function asWritten(key: string, value: unknown): unknown {
  if (key === "maximum" && value === Number.MAX_SAFE_INTEGER) return undefined;
  if (typeof value !== "object" || value === null || !("shorthand" in value)) return value;
  const { shorthand: _, ...schema } = value;
  return { ...schema, type: ["string", "object"], minLength: 1 };
}
