// Puts the hook lines and permission rules into .claude/settings.json, and takes them out again.
import { z } from "zod";
import { HarnessError } from "../core/error.ts";
import { hasRules } from "../rules/has_rules.ts";
import { type Draft, lineEndOf } from "./draft.ts";
import {
  type HookEvent,
  hookEventFor,
  hookEvents,
  hookGroup,
  hookLine,
  hookLineVersion,
  hookSettings,
} from "./hook_lines.ts";
import { JsonText } from "./json_text.ts";
import type { SettingsRecord } from "./manifest.ts";
import { ALLOW_RULES, DENY_RULES } from "./permissions.ts";
import { parseSettings, type Settings } from "./settings_schema.ts";

export const SETTINGS_FILE = ".claude/settings.json";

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
  deny: boolean;
  /** Picks further hooks to take out. */
  isObsolete(command: string): boolean;
}

/** What `wireSettings` adds, for a merge by hand. */
export function settingsSnippet(root: string, deny: boolean): object {
  return {
    permissions: { allow: ALLOW_RULES, ...deny && { deny: DENY_RULES } },
    hooks: hookSettings(hasRules(root)),
  };
}

/** Notes in `record` what `unwireSettings` has to know. */
export function wireSettings(draft: Draft, record: SettingsRecord, { deny, isObsolete }: WireOptions): void {
  const before = draft.read(SETTINGS_FILE);
  const isBlank = !before?.trim();
  if (isBlank) record.blankFile = before ?? null;
  const json = new JsonText(isBlank ? `{}${lineEndOf(before ?? "")}` : before ?? "", record.blanks);

  for (const [kind, rules] of [["allow", ALLOW_RULES], ["deny", deny ? DENY_RULES : []]] as const) {
    for (const rule of rules.filter((rule) => !read(json).permissions?.[kind]?.includes(rule))) {
      json.append(["permissions", kind], rule);
      if (!record[kind].includes(rule)) record[kind].push(rule);
    }
  }
  const rows = hookEvents(hasRules(draft.root));
  for (const row of rows) {
    assertList(read(json), row.event);
    const installed = listHooks(read(json)).find((hook) => rowOf(hook) === row);
    const line = hookLine(row);
    if (!installed) json.append(["hooks", row.event], hookGroup(row));
    else if (installed.command !== line) json.replace([...pathOf(installed), "command"], line);
  }
  removeHooks(json, (hook, all) => {
    const isKept = rows.some((row) => all.find((other) => rowOf(other) === row) === hook);
    return isOurs(hook) ? !isKept : isObsolete(hook.command);
  });
  draft.write(SETTINGS_FILE, json.text, { note: "hook lines and permission rules" });
}

export function unwireSettings(draft: Draft, record: SettingsRecord): void {
  const before = draft.read(SETTINGS_FILE);
  if (!before?.includes("agent-harness")) return;
  const json = new JsonText(before, record.blanks);
  removeHooks(json, isOurs);
  for (const kind of ["allow", "deny"] as const) {
    for (const rule of record[kind]) {
      const index = read(json).permissions?.[kind]?.lastIndexOf(rule) ?? -1;
      if (index >= 0) json.remove(["permissions", kind, index]);
    }
  }
  const isBlankAgain = record.blankFile !== undefined && json.text.trim() === "{}";
  const after = isBlankAgain ? record.blankFile ?? undefined : json.text;
  draft.write(SETTINGS_FILE, after, { note: "hook lines and permission rules" });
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
export function rowOf(hook: FoundHook): HookEvent | undefined {
  return isOurs(hook) ? hookEventFor(hook.event, hook.matcher) : undefined;
}

function removeHooks(json: JsonText, isUnwanted: (hook: FoundHook, all: FoundHook[]) => boolean): void {
  // Each removal moves the others, so they are listed afresh.
  for (;;) {
    const hook = listHooks(read(json)).findLast((hook, _, all) => isUnwanted(hook, all));
    if (!hook) return;
    json.remove(hook.isAlone ? ["hooks", hook.event, hook.group] : pathOf(hook));
  }
}

function assertList({ hooks }: Settings, event: string): void {
  if (hooks?.[event] === undefined || Array.isArray(hooks[event])) return;
  throw new HarnessError("operational", `${SETTINGS_FILE}: hooks.${event}: Expected an array`, {
    hint: "Correct the file, then run the command again",
  });
}

const read = (json: JsonText): Settings => parseSettings(json.text, SETTINGS_FILE);
const pathOf = ({ event, group, index }: FoundHook) => ["hooks", event, group, "hooks", index];
