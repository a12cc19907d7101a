// Looks into a manifest's data, which may have any shape.
import { z } from "zod";

/** Folders whose manifests are not the project's. */
export const FOREIGN = /(?:^|\/)(?:node_modules|vendor|third_party|testdata|fixtures?|__fixtures__|\.venv)\//;

export const table = z.record(z.string(), z.unknown()).catch({});
export const list = z.array(z.unknown()).catch([]);

export function at(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => table.parse(inner)[key], data);
}
