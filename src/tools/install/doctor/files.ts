// Checks the generated files against this program's templates.
import { join } from "node:path";
import { normalizeText } from "../../../core/text.ts";
import { readText } from "../../../exec/system/files.ts";
import { VERSION } from "../../../exec/system/self.ts";
import { OLDER_TOOL } from "../../../interop/loop_harness_install.ts";
import { type BlockPlace, findBlock } from "../block.ts";
import { isAhead } from "../compat.ts";
import { Draft } from "../draft.ts";
import { stateOf } from "../generated.ts";
import { KITS } from "../kits/kits.ts";
import { initCommand, type KitName } from "../layout.ts";
import { readManifest } from "../manifest.ts";
import { findOlderTool } from "../older_tool.ts";
import { installedKits, type Site } from "../site.ts";
import { error, type Finding, info, runInit, warning } from "./finding.ts";

export function* checkInstalled(site: Site): Iterable<Finding> {
  const kits = installedKits(site);
  yield kits.length > 0 ? info("installed", `Set up for: ${kits.join(", ")}`) : info(
    "harness_not_initialized",
    "No agent's own session is set up here. The loop and the terminal UI work without that",
    `For /feature in Claude Code: ${initCommand("claude")}`,
  );
}

export function* checkFiles({ root }: Site, kit: KitName): Iterable<Finding> {
  const { version, files: recorded } = readManifest(new Draft(root), kit);
  if (isAhead(version)) {
    const message = `The files are from ${version} and this is ${VERSION}, so the gates are off`;
    yield error("binary_outdated", message, "Upgrade agent-harness");
    return;
  }
  let isStale = version !== VERSION;
  for (const [path, text] of KITS[kit].files(root)) {
    const state = stateOf(root, path, recorded[path]);
    // What a later release has added was never installed, so it has not gone missing.
    if (state === "absent" && !recorded[path]) isStale = true;
    else if (state === "absent") yield error("files_missing", `${path} is missing`, runInit(kit));
    else if (state === "untouched") isStale ||= normalizeText(readText(join(root, path)) ?? "") !== text;
    else yield edited(path, kit);
  }
  if (isStale) {
    const message = `The files, from ${version}, are not those of this ${VERSION}`;
    yield warning("templates_stale", message, runInit(kit));
  }
}

export function* checkBlock({ root }: Site, kit: KitName, place: BlockPlace): Iterable<Finding> {
  const block = findBlock(place, readText(join(root, place.file)) ?? "");
  if (!block) yield info("block_missing", `${place.file} has no harness block`, runInit(kit));
  else if (block.state === "edited") yield edited(`The harness block in ${place.file}`, kit);
}

function edited(what: string, kit: KitName): Finding {
  return warning("files_modified", `${what} was edited, so upgrades skip it`, `${runInit(kit)} --force`);
}

export function* checkOlderTool({ root }: Site): Iterable<Finding> {
  if (findOlderTool(root)) yield warning("older_tool", `${OLDER_TOOL} is still installed`, runInit("claude"));
}
