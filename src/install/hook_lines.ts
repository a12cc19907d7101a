// The one table of the client events that the harness serves, and the shell lines that lead from them to it.
import { VERSION } from "../system/self.ts";

export interface HookEvent {
  event: string;
  /** The tools that some gate cares about. No other tool starts a hook. */
  matcher?: string;
}

export const HOOK_EVENTS: readonly HookEvent[] = [
  { event: "PreToolUse", matcher: "Bash|Edit|Write|MultiEdit|NotebookEdit|Agent|Task|Grep|Glob" },
  { event: "PostToolUse", matcher: "Agent|Task" },
  { event: "PostToolUseFailure", matcher: "Agent|Task" },
  { event: "SubagentStart" },
  { event: "SubagentStop" },
  { event: "SessionStart" },
  { event: "PreCompact" },
  { event: "Stop" },
];

/** A feature is active where this file starts with `MARKER_PREFIX`, which the older tool's never does. */
export const MARKER = "specs/_active.json";
export const MARKER_PREFIX = '{"v":';

const MISSING = "agent-harness is not on PATH, so its gates are off";

export interface HookGroup {
  matcher?: string;
  hooks: { type: "command"; command: string }[];
}

/** The `hooks` value of a settings file, with `lineFor` as each event's command. */
export function hookSettings(lineFor: (event: string) => string = hookLine): Record<string, HookGroup[]> {
  return Object.fromEntries(HOOK_EVENTS.map((row) => [row.event, [hookGroup(row, lineFor(row.event))]]));
}

export function hookGroup({ matcher }: HookEvent, command: string): HookGroup {
  return { ...matcher && { matcher }, hooks: [{ type: "command", command }] };
}

/** The arguments that make this program serve `event`. */
export function hookArguments(event: string): string[] {
  return ["hook", event.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase(), "--templates", VERSION];
}

export function hookLine(event: string): string {
  // The client shows `systemMessage` to the person, and hides the stderr of a hook that succeeds.
  const warning = `echo '${JSON.stringify({ systemMessage: MISSING })}'`;
  return guarded(`"\${CLAUDE_PROJECT_DIR:-.}/${MARKER}"`, warning, hookArguments(event));
}

/** The subshell keeps the line's exits and variables from the script around it. */
export const PRE_COMMIT_LINE: string = `(${
  guarded(MARKER, `echo "${MISSING}" >&2`, ["hook", "pre-commit"])
}) || exit 1`;

/** The version that wrote `command`, if it is a hook line. The client strips any marker key beside it. */
export function hookLineVersion(command: string): string | undefined {
  return /\bagent-harness hook [a-z-]+ --templates (\S+)/.exec(command)?.[1];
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
