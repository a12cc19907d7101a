// Registers the server in the project's .codex/config.toml, as a block at its end, and takes it out again.
import { parse, stringify, TomlError } from "smol-toml";
import { z } from "zod";
import { HarnessError } from "../../core/error.ts";
import { normalizeText } from "../../core/text.ts";
import { addBlock, type BlockPlace, findBlock, removeBlock } from "./block.ts";
import type { Draft } from "./draft.ts";
import type { Manifest } from "./manifest.ts";
import { CODEX_SERVER, SERVER_NAME } from "./server.ts";

export const CODEX_CONFIG: BlockPlace = {
  file: ".codex/config.toml",
  open: "# harness:",
  close: "",
  note: "the MCP server",
};

const { file } = CODEX_CONFIG;

const tables = z.record(z.string(), z.record(z.string(), z.unknown()).catch({})).catch({});
const schema = z.object({
  mcp_servers: tables,
  projects: tables,
  hooks: z.object({ state: tables }).catch({ state: {} }),
  features: z.record(z.string(), z.unknown()).catch({}),
});

export type CodexConfig = z.infer<typeof schema>;

export function parseCodexConfig(
  text: string | undefined,
  name: string,
  hint = "Correct the file, then run the command again",
): CodexConfig {
  try {
    return schema.parse(parse(normalizeText(text ?? ""), { integersAsBigInt: "asNeeded" }));
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const message = `${name}:${cause.line}:${cause.column}: ${cause.message.split("\n")[0]}`;
    throw new HarnessError("operational", message, { cause, hint });
  }
}

export function addCodexServer(draft: Draft, manifest: Manifest, force?: boolean): void {
  const before = draft.read(file) ?? "";
  if (hasServer(before) && !findBlock(CODEX_CONFIG, before)) {
    return void draft.notices.push(`Kept your own "${SERVER_NAME}" server in ${file}`);
  }
  addBlock(draft, manifest, CODEX_CONFIG, stringify({ mcp_servers: { [SERVER_NAME]: CODEX_SERVER } }), force);
  // TOML lets nothing be added to an inline table.
  const hint = "Write each server as a [mcp_servers.NAME] table, then run the command again";
  parseCodexConfig(draft.read(file), `${file}, with the server added`, hint);
}

export function removeCodexServer(draft: Draft, manifest: Manifest): void {
  const block = findBlock(CODEX_CONFIG, draft.read(file) ?? "");
  // Codex does not start if it finds a server's settings without its command.
  if (block && hasServer(block.head + block.tail)) {
    draft.notices.push(`Kept the harness block in ${file}, since settings outside it belong to its server`);
  } else removeBlock(draft, manifest, CODEX_CONFIG);
}

export function hasServer(text: string | undefined): boolean {
  return SERVER_NAME in parseCodexConfig(text, file).mcp_servers;
}
