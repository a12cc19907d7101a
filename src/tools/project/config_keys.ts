// Finds the keys of the config that have no effect. They are allowed, but one that is mistyped can cost money.
import { parse } from "jsonc-parser";
import { join } from "node:path";
import { type Config, configSchema } from "../../core/config.ts";
import { oneLine } from "../../core/text.ts";
import { readText } from "../../exec/system/files.ts";
import { CONFIG_FILE } from "./config.ts";

/** Remarks, an editor's schema, the format version, and what only loop-engineering-harness had a use for. */
const HARMLESS = /(?:^|\.)(?:[$_]|\/\/)|^(?:graphify\.binary|v|version)$/;

export function unknownKeyWarnings(root: string, config: Config): string[] {
  const written: unknown = parse(readText(join(root, CONFIG_FILE)) ?? "");
  const known = {
    ...Object.fromEntries(Object.keys(configSchema.shape).map((key) => [key, undefined])),
    ...config,
  };
  return strangers(written, known, "");
}

function strangers(written: unknown, known: unknown, prefix: string): string[] {
  if (!isTable(written) || !isTable(known)) return [];
  return Object.entries(written).flatMap(([key, value]) => {
    if (Object.hasOwn(known, key)) return strangers(value, known[key], `${prefix}${key}.`);
    if (HARMLESS.test(prefix + key)) return [];
    const near = Object.keys(known).find((other) => stem(other) === stem(key));
    return [
      `${CONFIG_FILE}: "${oneLine(prefix + key)}" is no setting, and is ignored${
        near ? `. Did you mean "${near}"?` : ""
      }`,
    ];
  });
}

function stem(key: string): string {
  return key.toLowerCase().replace(/[_-]|s$/g, "");
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
