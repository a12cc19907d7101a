// Registers the server in Claude Code's .mcp.json, and takes it out again.
import { z } from "zod";
import { parseJson } from "../../core/documents/json_file.ts";
import { normalizeText } from "../../core/text.ts";
import type { Draft } from "./draft.ts";
import { checksum } from "./generated.ts";
import { openJson, restoredText } from "./json_text.ts";
import type { Manifest } from "./manifest.ts";
import { SERVER, SERVER_NAME } from "./server.ts";

export const MCP_JSON = ".mcp.json";

const PATH = ["mcpServers", SERVER_NAME];
const NOTE = { note: "the MCP server" };
const KEPT = `Kept your own "${SERVER_NAME}" server in ${MCP_JSON}`;

const schema = z.object({ mcpServers: z.record(z.string(), z.unknown()).optional() });

/** Whatever is registered under the server's name. */
export function registeredIn(text = ""): unknown {
  const hint = "Correct the file, then run the command again";
  return parseJson(normalizeText(text), schema, MCP_JSON, hint).mcpServers?.[SERVER_NAME];
}

export function addServer(draft: Draft, { server: record }: Manifest): void {
  const before = draft.read(MCP_JSON);
  const entry = registeredIn(before);
  if (entry !== undefined && !isOurs(entry, record)) return void draft.notices.push(KEPT);
  record.checksum = checksumOf(SERVER);
  if (entry !== undefined && checksumOf(entry) === record.checksum) return;
  const json = openJson(before, record);
  if (entry !== undefined) json.remove(PATH);
  json.add(PATH, SERVER);
  draft.write(MCP_JSON, json.text, NOTE);
}

export function removeServer(draft: Draft, { server: record }: Manifest): void {
  const before = draft.read(MCP_JSON);
  const entry = before?.includes(SERVER_NAME) ? registeredIn(before) : undefined;
  if (entry === undefined) return;
  if (!isOurs(entry, record)) return void draft.notices.push(KEPT);
  const json = openJson(before, record);
  json.remove(PATH);
  draft.write(MCP_JSON, restoredText(json, record), NOTE);
}

function isOurs(entry: unknown, record: Manifest["server"]): boolean {
  return [record.checksum, checksumOf(SERVER)].includes(checksumOf(entry));
}

const checksumOf = (entry: unknown): string => checksum(JSON.stringify(entry));
