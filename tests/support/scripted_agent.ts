// A custom provider whose every call is answered by a function in the test. No model is involved.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { aborted } from "node:util";
import { wholePrompt } from "../../src/agents/agent_process.ts";
import type { CallOutcome, CallRequest, Provider } from "../../src/agents/provider.ts";
import { processesWith } from "../../scripts/tools.ts";

const CLIENT = fileURLToPath(new URL("./agent_client.sh", import.meta.url));

export interface Call {
  role: string;
  feature: string;
  task: string;
  attempt: number;
  prompt: string;
  cwd: string;
  model?: string;
  /** Only a call that came through a process has these. */
  pid?: number;
  env?: Record<string, string>;
  write(path: string, text: string): void;
  read(path: string): string;
}

/** Undefined leaves the call to the honest agent. */
export type Reply = string | { stdout: string; exitCode: number } | undefined | void;
export type Script = Partial<Record<string, (call: Call) => Reply | Promise<Reply>>>;

export interface PlannedTask {
  id: string;
  footprint?: string[];
  agent?: string;
  produces?: string[];
  consumes?: string[];
  satisfies?: string[];
}

export const PASS = JSON.stringify({ status: "pass", failure_class: null, findings: [] });

export function fail(detail: string, failureClass = "mechanical", file = "src/a.txt"): string {
  const findings = [{ id: "F1", severity: "error", file, detail }];
  return JSON.stringify({ status: "fail", failure_class: failureClass, findings });
}

export function discovery(criteria = ["The feature works"], more = ""): string {
  const lines = criteria.map((text, index) => `- AC${index + 1}: ${text}`).join("\n");
  return "# Discovery\n\n## Intent & Scope\nA small feature.\n\n## Edge Cases\n- None.\n\n" +
    `## Non-functionals\n- None.\n\n## Acceptance Criteria\n${lines}\n${more}`;
}

/** A task's footprint is `src/<id>.txt` unless it says otherwise, and that is what the honest developer writes. */
export function plan(...tasks: (string | PlannedTask)[]): string {
  const entries = tasks.map((task) => {
    const { id, ...rest } = typeof task === "string" ? { id: task } : task;
    const fields = { agent: "specialist-backend", footprint: [`src/${id}.txt`], satisfies: ["AC1"], ...rest };
    const lines = Object.entries(fields).map(([key, value]) =>
      `${key}: ${Array.isArray(value) ? `[${value.join(", ")}]` : value}`
    );
    return `## Build ${id}\n\n\`\`\`task\nid: ${id}\n${lines.join("\n")}\n\`\`\`\n`;
  });
  return `# Plan\n\n${entries.join("\n")}`;
}

export function architecture(recommendation = "One file, since nothing else reads it."): string {
  return "# Architecture\n\n## Alternatives\n\n### One file\nSimple, and hard to share.\n\n" +
    `### A folder\nEasy to share, and more to keep.\n\n## Recommendation\n${recommendation}\n`;
}

export const HONEST: Script = {
  interviewer: () => discovery(),
  researcher: () => "# Context\n\n## What exists\nText files under src/.\n",
  architect: () => architecture(),
  planner: () => plan("a"),
  developer(call) {
    call.write(`src/${call.task}.txt`, `${call.feature} ${call.task}, attempt ${call.attempt}\n`);
    return "Done.";
  },
  reviewer: () => PASS,
  security: () => PASS,
};

export interface ScriptedAgent extends AsyncDisposable {
  /** For the config, where it is a process. */
  command: string[];
  /** For an engine in the test's own process. */
  provider: Provider;
  /** May be changed between runs. */
  script: Script;
  calls: Call[];
  /** The calls so far, as "role" or "role:task". */
  log(): string[];
  callsOf(role: string): Call[];
}

export function startScriptedAgent(script: Script = {}): ScriptedAgent {
  const calls: Call[] = [];
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  listener.unref();
  async function replyTo(call: Call) {
    calls.push(call);
    try {
      const reply = await agent.script[call.role]?.(call) ?? await HONEST[call.role]?.(call) ?? "";
      return typeof reply === "string" ? { stdout: reply, exitCode: 0 } : reply;
    } catch (error) {
      // deno-lint-ignore no-console
      console.error(error);
      return { stdout: "", exitCode: 1 };
    }
  }
  async function outcomeOf(request: CallRequest): Promise<CallOutcome> {
    const { role, feature, task = "", attempt, cwd, model } = request;
    const prompt = wholePrompt(request);
    const { stdout, exitCode } = await replyTo({
      role,
      feature,
      task,
      attempt,
      prompt,
      model,
      ...filesIn(cwd),
    });
    if (exitCode === 0) return { kind: "replied", reply: stdout };
    return { kind: "failed", reason: `The agent exited with code ${exitCode}` };
  }
  async function serve(connection: Deno.Conn): Promise<void> {
    using _connection = connection;
    const call = await readCall(connection);
    if (!call) return;
    const { stdout, exitCode } = await replyTo(call);
    await new Blob([`${exitCode}\n${stdout}`]).stream().pipeTo(connection.writable);
  }
  (async () => {
    // Tests kill agents that are waiting for their reply.
    for await (const connection of listener) serve(connection).catch(() => {});
  })();
  const agent: ScriptedAgent = {
    command: ["/bin/bash", CLIENT, String(listener.addr.port)],
    provider: {
      name: "scripted",
      assertAvailable() {},
      async call(request) {
        const stopped = aborted(request.signal, request).then(() => ({ kind: "stopped" } as const));
        return {
          outcome: await Promise.race([outcomeOf(request), stopped]),
          usage: null,
          deniedCommands: [],
        };
      },
    },
    script,
    calls,
    log: () => calls.map(({ role, task }) => task ? `${role}:${task}` : role),
    callsOf: (role) => calls.filter((call) => call.role === role),
    [Symbol.asyncDispose]: () => Promise.resolve(listener.close()),
  };
  return agent;
}

async function readCall(connection: Deno.Conn): Promise<Call | undefined> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const bytes of connection.readable.values({ preventCancel: true })) {
    text += decoder.decode(bytes, { stream: true });
    const [, head, prompt] = /^(.*?)\0\0(.*)\0$/s.exec(text) ?? [];
    if (head) return toCall(head.split("\0"), prompt);
  }
}

function toCall([pid, cwd, ...variables]: string[], prompt: string): Call {
  const env = Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s)));
  const marker = Object.keys(env).find((name) => name.startsWith("HARNESS_PROCESS_"));
  return {
    role: env.HARNESS_ROLE,
    feature: env.HARNESS_FEATURE,
    task: env.HARNESS_TASK,
    attempt: Number(env.HARNESS_ATTEMPT),
    prompt,
    model: env.HARNESS_MODEL,
    pid: marker ? processesWith(marker).at(-1) : Number(pid),
    env,
    ...filesIn(cwd),
  };
}

function filesIn(cwd: string): Pick<Call, "cwd" | "write" | "read"> {
  return {
    cwd,
    write(path, text) {
      Deno.mkdirSync(dirname(join(cwd, path)), { recursive: true });
      Deno.writeTextFileSync(join(cwd, path), text);
    },
    read: (path) => Deno.readTextFileSync(join(cwd, path)),
  };
}
