// What every provider's process has in common: its environment, its limits and how a bad ending is told.
import { ClippedText } from "../core/clipped_text.ts";
import { HarnessError } from "../core/error.ts";
import { oneLine, printable } from "../core/text.ts";
import type { Policy } from "../exec/runner.ts";
import { isExecutable, isPath } from "../exec/system/executable.ts";
import { exists } from "../exec/system/files.ts";
import { type ProcessOptions, StartError } from "../exec/system/process.ts";
import type { CallOutcome, CallRequest } from "./provider.ts";

const LINE_LIMIT = 400;

export interface AgentProcess
  extends Pick<ProcessOptions, "command" | "env" | "stdin" | "onStdout" | "isBusy"> {
  policy: Omit<Policy, "workspace">;
  /** Ends the process once the provider has heard enough. */
  enough: AbortSignal;
  /** What to do if the program is missing. */
  installHint: string;
}

export interface AgentExit {
  /** What went wrong, judging by the process alone. Absent if it exited with 0. */
  trouble?: CallOutcome;
  /** Absent unless it exited by itself. */
  exitCode?: number;
}

export function assertInstalled(program: string, hint: string): void {
  if (isExecutable(program)) return;
  const message = isPath(program) ? `No executable file at ${program}` : `Cannot find ${program} on PATH`;
  throw new HarnessError("operational", message, { hint });
}

export async function runAgent(request: CallRequest, agent: AgentProcess): Promise<AgentExit> {
  const { cwd, timeout, idleTimeout, runner, guard } = request;
  const stderr = new ClippedText(0, LINE_LIMIT);
  try {
    const { ending, exitCode } = await runner.run({
      ...agent,
      cwd,
      timeout,
      idleTimeout,
      policy: {
        ...agent.policy,
        workspace: cwd,
        readable: [...agent.policy.readable ?? [], ...guard?.readable ?? []],
        writable: [...agent.policy.writable ?? [], ...guard?.writable ?? []],
      },
      env: { ...agent.env, ...callVariables(request), ...request.env },
      signal: AbortSignal.any([request.signal, agent.enough]),
      onStdout(text) {
        request.onOutput?.(text, "stdout");
        agent.onStdout(text);
      },
      onStderr(text) {
        request.onOutput?.(text, "stderr");
        stderr.append(text);
      },
    });
    if (ending === "aborted") return { trouble: { kind: "stopped" } };
    if (ending === "timeout") return failed(`The agent did not finish in ${timeout} s (loop.agent_timeout)`);
    if (ending === "idle") return failed(`The agent was silent for ${idleTimeout} s (loop.idle_timeout)`);
    if (exitCode === 0) return { exitCode };
    const lastWords = tidy(stderr.tail);
    return { exitCode, ...failed(`The agent exited with code ${exitCode}${lastWords && `: ${lastWords}`}`) };
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    if (!exists(cwd)) return failed(`The workspace ${cwd} is gone`);
    return { trouble: { kind: "unusable", reason: error.message, hint: agent.installHint } };
  }
}

/** For a CLI that has no place of its own for a role's instructions. */
export function wholePrompt({ instructions, prompt }: CallRequest): string {
  return `${instructions}\n\n${prompt}`;
}

/** For a CLI that reads a leading slash as a command, even with commands disabled. */
export function notACommand(prompt: string): string {
  return prompt.replace(/^\s*\//, "Prompt:\n$&");
}

/** An agent's words as one short line that is safe to show. */
export function tidy(text: string): string {
  return oneLine(printable(text), LINE_LIMIT);
}

function callVariables({ role, feature, task, attempt, model }: CallRequest): ProcessOptions["env"] {
  return {
    HARNESS_ROLE: role,
    HARNESS_FEATURE: feature,
    HARNESS_TASK: task ?? "",
    HARNESS_ATTEMPT: String(attempt),
    HARNESS_MODEL: model,
  };
}

function failed(reason: string): AgentExit {
  return { trouble: { kind: "failed", reason } };
}
