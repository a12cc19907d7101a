// The record of an installation. It is committed, so it holds nothing of one machine and none of the user's text.
import { isAbsolute } from "node:path";
import { z } from "zod";
import { formatJson, parseJson } from "../../core/documents/json_file.ts";
import { normalizeText } from "../../core/text.ts";
import { ownSpelling } from "../../exec/system/platform.ts";
import type { Draft } from "./draft.ts";
import { initCommand, type KitName, MANIFESTS } from "./layout.ts";

export const isInside = (path: string): boolean =>
  !isAbsolute(path) && !ownSpelling(path).split("/").includes("..");
const path = z.string().refine(isInside, "Expected a path inside the project");

const jsonSchema = z.object({
  /** How each empty object or array was spelled before it was filled. */
  blanks: z.record(z.string(), z.string().regex(/^(?:\{\s*\}|\[\s*\])$/)).default(() => ({})),
  /** Set if there was no JSON: the blank file's text, or null for no file. */
  blankFile: z.string().nullable().optional(),
});

const settingsSchema = jsonSchema.extend({
  /** The rules that the user did not have already. */
  allow: z.array(z.string()).default(() => []),
  deny: z.array(z.string()).default(() => []),
});

const manifestSchema = z.object({
  v: z.literal(1).default(1),
  version: z.string().default("0.0.0"),
  /** The checksum of each generated file. */
  files: z.record(path, z.string()).default(() => ({})),
  /** The folders that had to be created. */
  folders: z.array(path).default(() => []),
  /** The files that had to be created to hold a block. */
  created: z.array(path).default(() => []),
  settings: settingsSchema.prefault({}),
  /** The entry in .mcp.json. */
  server: jsonSchema.extend({ checksum: z.string().optional() }).prefault({}),
});

export type Manifest = z.infer<typeof manifestSchema>;
export type JsonRecord = z.infer<typeof jsonSchema>;
export type SettingsRecord = Manifest["settings"];

/** An empty record if nothing is installed. */
export function readManifest(draft: Draft, name: KitName): Manifest {
  const hint = `Restore the file from git, or delete it and run: ${initCommand(name)}`;
  return parseJson(normalizeText(draft.read(MANIFESTS[name]) ?? ""), manifestSchema, MANIFESTS[name], hint);
}

export function writeManifest(draft: Draft, name: KitName, manifest: Manifest): void {
  const text = formatJson(manifestSchema.parse(manifest));
  if (normalizeText(draft.read(MANIFESTS[name]) ?? "") === text) return;
  draft.write(MANIFESTS[name], text, { note: "the record that uninstall reads" });
}
