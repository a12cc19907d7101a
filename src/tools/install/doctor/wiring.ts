// Checks that a client will load the hook lines, and that one of them really reaches the program.
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { claudeFolder } from "../../../agents/claude/user_settings.ts";
import { HarnessError } from "../../../core/error.ts";
import { oneLine } from "../../../core/text.ts";
import { hasRules } from "../../project/has_rules.ts";
import { isExecutable } from "../../../exec/system/executable.ts";
import { readText, writeAtomic } from "../../../exec/system/files.ts";
import { ownSpelling, posixShell } from "../../../exec/system/platform.ts";
import { VERSION } from "../../../exec/system/self.ts";
import { satisfies } from "../compat.ts";
import { hookEvents, hookLine, hookLineVersion, MARKER, MARKER_PREFIX } from "../hook_lines.ts";
import type { KitName } from "../layout.ts";
import { type HookFile, listHooks, rowOf, SETTINGS_FILE } from "../settings.ts";
import { parseSettings, type Settings } from "../settings_schema.ts";
import { installedKits, type Site } from "../site.ts";
import { error, type Finding, info, runInit, warning } from "./finding.ts";
import { runInScratch } from "./run.ts";

const LOCAL_SETTINGS = ".claude/settings.local.json";
const MANAGED_SETTINGS = Deno.build.os === "darwin"
  ? "/Library/Application Support/ClaudeCode/managed-settings.json"
  : "/etc/claude-code/managed-settings.json";

export async function* checkHookLines(site: Site, kit: KitName, hookFile: HookFile): AsyncIterable<Finding> {
  const { path: file, client } = hookFile;
  const shared = parseSettings(readText(join(site.root, file)) ?? "", file);
  const personal = kit === "claude" ? settingsIfValid(join(site.root, LOCAL_SETTINGS)) : {};
  const lines = [shared, personal].flatMap(listHooks).flatMap((hook) => {
    const row = rowOf(hook, hookFile);
    return row ? [{ ...hook, row }] : [];
  });
  const first = lines.find(({ row }) => row.rules !== "only");
  if (!first) {
    if (installedKits(site).includes(kit)) {
      yield error("settings_not_wired", `${file} has no hook line`, runInit(kit));
    }
    return;
  }
  // A line from before the gates knew of PowerShell still guards every other tool.
  if (lines.some(({ matcher, row }) => row.matcher && matcher !== row.matcher)) {
    yield warning("templates_stale", `The hook lines in ${file} leave out PowerShell`, runInit(kit));
  }
  const missing = hookEvents(hasRules(site.root), client).filter((row) => !lines.some((it) => it.row === row))
    .map(({ event, rules }) => rules === "only" ? `${event} (the rules, after an edit)` : event);
  if (missing.length > 0) {
    yield error("hooks_missing", `${file} has no hook line for ${missing.join(", ")}`, runInit(kit));
  }
  for (const { event, command, row } of lines) {
    if (hookLineVersion(command) === VERSION && command !== hookLine(row)) {
      const message = `The hook line for ${event} is not the one that init writes`;
      yield warning("hooks_modified", message, runInit(kit));
    }
  }
  yield await probe(first.command, file);
}

/** Fires the line as the client would, in a scratch project where a feature seems to be active. */
export async function probe(line: string, file: string): Promise<Finding> {
  if (!isExecutable("agent-harness")) {
    const hint = "Add its folder to the PATH that your agent starts with";
    return error("binary_not_on_path", `The hooks in ${file} cannot find agent-harness on PATH`, hint);
  }
  const activate = (folder: string): void => {
    Deno.mkdirSync(join(folder, ".git"));
    writeAtomic(join(folder, MARKER), `${MARKER_PREFIX}1}\n`);
  };
  const { stdout, fault } = await runInScratch(
    [posixShell(), "-c", line],
    '{"hook_event_name":"Ping"}',
    activate,
  );
  const version = z.object({ pong: z.string() }).safeParse(parse(stdout)).data?.pong;
  const hint = "See which program answers with: command -v agent-harness";
  if (fault || !version) {
    return error(
      "hook_failed",
      `A hook in ${file} did not answer: ${oneLine(fault ?? (stdout || "no output"), 200)}`,
      hint,
    );
  }
  const templates = hookLineVersion(line) ?? VERSION;
  if (!satisfies(templates, version)) {
    const message = `The hook lines are from ${templates} and reach ${version}, so the gates are off`;
    return error("binary_outdated", message, hint);
  }
  return info("hook_ran", `A hook in ${file} ran and reached agent-harness ${version}`);
}

/** The other settings that decide whether Claude Code runs the project's hooks. */
export function* checkOtherSettings(site: Site): Iterable<Finding> {
  if (site.mode === "plugin") return;
  const [local, shared] = [join(site.root, LOCAL_SETTINGS), join(site.root, SETTINGS_FILE)];
  // Strongest first: the first file that has the key decides.
  const files = [MANAGED_SETTINGS, local, shared, join(claudeFolder(), "settings.json")]
    .map((path) => ({ path, ...settingsIfValid(path) }));
  const decider = files.find(({ disableAllHooks }) => disableAllHooks !== undefined);
  const isInstalled = installedKits(site).includes("claude");
  const report = isInstalled ? error : info;
  if (decider?.disableAllHooks) {
    yield report("hooks_disabled", `${decider.path} sets disableAllHooks`, "Remove the key");
  }
  if (files[0]?.allowManagedHooksOnly) {
    yield report(
      "hooks_disabled",
      `${MANAGED_SETTINGS} sets allowManagedHooksOnly`,
      "Ask your administrator",
    );
  }
  if (isInstalled && ownSpelling(Deno.cwd()).startsWith(`${site.root}/`)) {
    yield info(
      "subfolder",
      "Claude Code loads no hooks when it starts in a subfolder",
      `Start it in ${site.root}`,
    );
  }
  parseSettings(readText(local) ?? "", LOCAL_SETTINGS);
}

/** The client ignores a file that is not valid. */
export function settingsIfValid(path: string): Settings {
  try {
    return parseSettings(readText(path) ?? "", path);
  } catch (cause) {
    if (cause instanceof HarnessError) return {};
    throw cause;
  }
}
