// The one table of the client events that the harness serves, and the shell lines that lead from them to it.
import { shellWord } from "../../core/text.ts";
import { RULES_FILE } from "../project/has_rules.ts";
import { VERSION } from "../../exec/system/self.ts";

export type HookClient = "claude" | "codex";

export interface HookEvent {
  /** Claude Code, unless it says otherwise. */
  client?: HookClient;
  event: string;
  /** The tools that some gate cares about. No other tool starts a hook. */
  matcher?: string;
  /** Whether a rules file starts it too, with no feature active, or is the only thing that does. */
  rules?: "also" | "only";
}

export const HOOK_EVENTS: readonly HookEvent[] = [
  { event: "PreToolUse", matcher: "Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit|Agent|Task|Grep|Glob" },
  { event: "PostToolUse", matcher: "Agent|Task" },
  { event: "PostToolUseFailure", matcher: "Agent|Task" },
  { event: "SubagentStop" },
  { event: "SessionStart" },
  { event: "PreCompact" },
  { event: "Stop", rules: "also" },
];

/** Feedback after an edit. It costs a process for each, so it is registered only where there are rules. */
const RULES_EVENT: HookEvent = {
  event: "PostToolUse",
  matcher: "Edit|Write|MultiEdit|NotebookEdit",
  rules: "only",
};

/** Codex does each step itself, so there is no dispatch to follow. */
const CODEX_EVENTS: readonly HookEvent[] = [
  { client: "codex", event: "PreToolUse", matcher: "Bash|apply_patch" },
  { client: "codex", event: "SessionStart" },
  { client: "codex", event: "PreCompact" },
  { client: "codex", event: "Stop", rules: "also" },
  { client: "codex", event: "PostToolUse", matcher: "apply_patch", rules: "only" },
];

export function hookEvents(hasRules: boolean, client: HookClient = "claude"): HookEvent[] {
  const rows = client === "codex" ? CODEX_EVENTS : [...HOOK_EVENTS, RULES_EVENT];
  return rows.filter(({ rules }) => hasRules || rules !== "only");
}

/** The row that an installed line belongs to, even a line from before PowerShell was gated. */
export function hookEventFor(client: HookClient, event: string, matcher = ""): HookEvent | undefined {
  const tools = (list = ""): string => list.replace("|PowerShell", "");
  return hookEvents(true, client).find((row) => row.event === event && tools(row.matcher) === tools(matcher));
}

/** A feature is active where this file starts with `MARKER_PREFIX`, which the older tool's never does. */
export const MARKER = "specs/_active.json";
export const MARKER_PREFIX = '{"v":';

const MISSING = "agent-harness is not on PATH, so its gates are off";

export interface HookGroup {
  matcher?: string;
  hooks: { type: "command"; command: string }[];
}

/** The `hooks` value of a settings file. */
export function hookSettings(hasRules: boolean, client?: HookClient): Record<string, HookGroup[]> {
  const byEvent = Map.groupBy(hookEvents(hasRules, client), ({ event }) => event);
  return Object.fromEntries(byEvent.entries().map(([event, rows]) => [event, rows.map(hookGroup)]));
}

export function hookGroup(row: HookEvent): HookGroup {
  return { ...row.matcher && { matcher: row.matcher }, hooks: [{ type: "command", command: hookLine(row) }] };
}

/** The arguments that make this program serve `event`. */
export function hookArguments(event: string): string[] {
  return ["hook", event.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase(), "--templates", VERSION];
}

export function hookLine({ client, event, rules }: HookEvent): string {
  if (client !== "codex") return lineIn("${CLAUDE_PROJECT_DIR:-.}", hookArguments(event), rules);
  // Codex names no project folder, and runs the line wherever it was started, in the user's own shell.
  const findTop = 'd=$PWD; while [ -n "$d" ] && [ ! -e "$d/.git" ]; do d=${d%/*}; done';
  const line = `${findTop}; ${lineIn("$d", [...hookArguments(event), "--client", client], rules)}`;
  return `exec sh -c ${shellWord(line)}`;
}

function lineIn(project: string, args: string[], rules: HookEvent["rules"]): string {
  const inProject = (path: string): string => `"${project}/${path}"`;
  // Rules are committed, so a teammate without the program meets this line, and is not told off for it.
  const forRules = `[ -f ${
    inProject(RULES_FILE)
  } ] && command -v agent-harness >/dev/null && exec agent-harness ${args.join(" ")}`;
  if (rules === "only") return `${forRules}; exit 0`;
  // The client shows `systemMessage` to the person, and hides the stderr of a hook that succeeds.
  const warning = `echo '${JSON.stringify({ systemMessage: MISSING })}'`;
  return (rules ? `${forRules}; ` : "") + guarded(inProject(MARKER), warning, args);
}

/** The subshell keeps the line's exits and variables from the script around it. */
export const PRE_COMMIT_LINE: string = `(${
  guarded(MARKER, `echo "${MISSING}" >&2`, ["hook", "pre-commit"])
}) || exit 1`;

/** The version that wrote `command`, if it is a hook line. The client strips any marker key beside it. */
export function hookLineVersion(command: string): string | undefined {
  return /\bagent-harness hook [a-z-]+ --templates ([^\s;]+)/.exec(command)?.[1];
}

/** Up to `exec` there are only shell builtins, so without an active feature nothing is started. */
function guarded(marker: string, warning: string, args: string[]): string {
  return [
    `m=${marker}`,
    '[ -f "$m" ] || exit 0',
    'read -r l <"$m"',
    `case $l in '${MARKER_PREFIX}'*) ;; *) exit 0 ;; esac`,
    `command -v agent-harness >/dev/null || { ${warning}; exit 0; }`,
    `exec agent-harness ${args.join(" ")}`,
  ].join("; ");
}
