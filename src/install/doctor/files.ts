// Checks the generated files against this program's templates.
import { join } from "node:path";
import { normalizeText } from "../../core/text.ts";
import { exists, readText } from "../../system/files.ts";
import { VERSION } from "../../system/self.ts";
import { catalog } from "../catalog.ts";
import { CLAUDE_MD, findBlock } from "../claude_md.ts";
import { isAhead } from "../compat.ts";
import { Draft } from "../draft.ts";
import { stateOf } from "../generated.ts";
import { MANIFESTS } from "../layout.ts";
import { readManifest } from "../manifest.ts";
import { findOlderTool, OLDER_TOOL } from "../older_tool.ts";
import type { Site } from "../site.ts";
import { error, type Finding, info, RUN_INIT, warning } from "./finding.ts";

export function isInstalled({ root, mode }: Site): boolean {
  return exists(join(root, MANIFESTS[mode]));
}

export function* checkFiles(site: Site): Iterable<Finding> {
  const { root, mode } = site;
  if (!isInstalled(site)) {
    yield info("harness_not_initialized", "Nothing is installed here, which only /feature needs", RUN_INIT);
    return;
  }
  const { version, files: recorded } = readManifest(new Draft(root), mode);
  if (isAhead(version)) {
    const message = `The files are from ${version} and this is ${VERSION}, so the gates are off`;
    yield error("binary_outdated", message, "Upgrade agent-harness");
    return;
  }
  let isStale = version !== VERSION;
  for (const [path, text] of catalog(root, mode).files) {
    const state = stateOf(root, path, recorded[path]);
    if (state === "absent") yield error("files_missing", `${path} is missing`, RUN_INIT);
    else if (state === "untouched") isStale ||= normalizeText(readText(join(root, path)) ?? "") !== text;
    else yield warning("files_modified", `${path} was edited, so upgrades skip it`, `${RUN_INIT} --force`);
  }
  if (isStale) {
    yield warning(
      "templates_stale",
      `The files, from ${version}, are not those of this ${VERSION}`,
      RUN_INIT,
    );
  }
}

export function* checkBlock(site: Site): Iterable<Finding> {
  if (site.mode === "plugin" || !isInstalled(site)) return;
  const block = findBlock(readText(join(site.root, CLAUDE_MD)) ?? "");
  if (!block) yield info("block_missing", `${CLAUDE_MD} has no harness block`, RUN_INIT);
  else if (block.state === "edited") {
    const message = `The harness block in ${CLAUDE_MD} was edited, so upgrades skip it`;
    yield warning("files_modified", message, `${RUN_INIT} --force`);
  }
}

export function* checkOlderTool({ root }: Site): Iterable<Finding> {
  if (findOlderTool(root)) yield warning("older_tool", `${OLDER_TOOL} is still installed`, RUN_INIT);
}
