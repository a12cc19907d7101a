// Puts the hook lines and permission rules into Claude Code's settings or Codex's hooks.json, and takes them out again.
import { z } from "zod";
import { HarnessError } from "../../core/error.ts";
import { hasRules } from "../project/has_rules.ts";
import type { Draft } from "./draft.ts";
import {
  type HookClient,
  type HookEvent,
  hookEventFor,
  hookEvents,
  hookGroup,
  hookLine,
  hookLineVersion,
  hookSettings,
} from "./hook_lines.ts";
import { type JsonText, openJson, restoredText } from "./json_text.ts";
import type { SettingsRecord } from "./manifest.ts";
import { ALLOW_RULES, DENY_RULES } from "./permissions.ts";
import { parseSettings, type Settings } from "./settings_schema.ts";

export const SETTINGS_FILE = ".claude/settings.json";

export interface HookFile {
  path: string;
  client: HookClient;
}

export const CLAUDE_SETTINGS: HookFile = { path: SETTINGS_FILE, client: "claude" };

const NOTES = { claude: { note: "hook lines and permission rules" }, codex: { note: "hook lines" } };

export interface FoundHook {
  event: string;
  matcher: string | undefined;
  command: string;
  /** Its place: the index of its group, and its own index there. */
  group: number;
  index: number;
  isAlone: boolean;
}

export interface WireOptions {
  /** Permission rules. */
  allow?: string[];
  deny?: string[];
  /** Picks further hooks to take out. */
  isObsolete?(command: string): boolean;
}

/** What `wireSettings` adds, for a merge by hand. */
export function settingsSnippet(root: string, deny: boolean): object {
  return {
    permissions: { allow: ALLOW_RULES, ...deny && { deny: DENY_RULES } },
    hooks: hookSettings(hasRules(root)),
  };
}

/** Notes in `record` what `unwireSettings` has to know. */
export function wireSettings(
  draft: Draft,
  record: SettingsRecord,
  file: HookFile,
  { allow = [], deny = [], isObsolete = () => false }: WireOptions = {},
): void {
  const json = openJson(draft.read(file.path), record);
  const read = (): Settings => parseSettings(json.text, file.path);

  for (const [kind, rules] of [["allow", allow], ["deny", deny]] as const) {
    for (const rule of rules.filter((rule) => !read().permissions?.[kind]?.includes(rule))) {
      json.append(["permissions", kind], rule);
      if (!record[kind].includes(rule)) record[kind].push(rule);
    }
  }
  const rows = hookEvents(hasRules(draft.root), file.client);
  const isFor = (row: HookEvent, hook: FoundHook): boolean =>
    rowOf(hook, file) === row && (hook.matcher || undefined) === row.matcher;
  for (const row of rows) {
    assertList(read(), row.event, file.path);
    const installed = listHooks(read()).find((hook) => isFor(row, hook));
    const line = hookLine(row);
    if (!installed) json.append(["hooks", row.event], hookGroup(row));
    else if (installed.command !== line) json.replace([...pathOf(installed), "command"], line);
  }
  removeHooks(json, file, (hook, all) => {
    const isKept = rows.some((row) => all.find((other) => isFor(row, other)) === hook);
    return isOurs(hook) ? !isKept : isObsolete(hook.command);
  });
  draft.write(file.path, json.text, NOTES[file.client]);
}

export function unwireSettings(draft: Draft, record: SettingsRecord, file: HookFile): void {
  const before = draft.read(file.path);
  if (!before?.includes("agent-harness")) return;
  const json = openJson(before, record);
  removeHooks(json, file, isOurs);
  for (const kind of ["allow", "deny"] as const) {
    for (const rule of record[kind]) {
      const index = parseSettings(json.text, file.path).permissions?.[kind]?.lastIndexOf(rule) ?? -1;
      if (index >= 0) json.remove(["permissions", kind, index]);
    }
  }
  draft.write(file.path, restoredText(json, record), NOTES[file.client]);
}

const groupsSchema = z.array(
  z.object({
    matcher: z.string().optional(),
    hooks: z.array(z.object({ command: z.string() }).catch({ command: "" })),
  }).catch({ hooks: [] }),
).catch([]);

export function listHooks(settings: Settings): FoundHook[] {
  return Object.entries(settings.hooks ?? {}).flatMap(([event, groups]) =>
    groupsSchema.parse(groups).flatMap(({ matcher, hooks }, group) =>
      hooks.map(({ command }, index) => ({
        event,
        matcher,
        command,
        group,
        index,
        isAlone: hooks.length === 1,
      }))
    )
  );
}

export function isOurs({ command }: FoundHook): boolean {
  return hookLineVersion(command) !== undefined;
}

/** Its row of the table, if this is a hook line on an event and with a matcher that the table lists. */
export function rowOf(hook: FoundHook, { client }: HookFile): HookEvent | undefined {
  return isOurs(hook) ? hookEventFor(client, hook.event, hook.matcher) : undefined;
}

function removeHooks(
  json: JsonText,
  file: HookFile,
  isUnwanted: (hook: FoundHook, all: FoundHook[]) => boolean,
): void {
  // Each removal moves the others, so they are listed afresh.
  for (;;) {
    const hook = listHooks(parseSettings(json.text, file.path)).findLast((hook, _, all) =>
      isUnwanted(hook, all)
    );
    if (!hook) return;
    json.remove(hook.isAlone ? ["hooks", hook.event, hook.group] : pathOf(hook));
  }
}

function assertList({ hooks }: Settings, event: string, path: string): void {
  if (hooks?.[event] === undefined || Array.isArray(hooks[event])) return;
  throw new HarnessError("operational", `${path}: hooks.${event}: Expected an array`, {
    hint: "Correct the file, then run the command again",
  });
}

const pathOf = ({ event, group, index }: FoundHook) => ["hooks", event, group, "hooks", index];
