// A custom provider whose every call is answered by a function in the test. No model is involved.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { processesWith } from "./agent_rig.ts";

export interface Call {
  role: string;
  feature: string;
  task: string;
  attempt: number;
  prompt: string;
  cwd: string;
  pid: number;
  env: Record<string, string>;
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
  command: string[];
  /** May be changed between runs. */
  script: Script;
  calls: Call[];
  /** The calls so far, as "role" or "role:task". */
  log(): string[];
}

export function startScriptedAgent(script: Script = {}): ScriptedAgent {
  const calls: Call[] = [];
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} },
    async (request) => {
      const call = toCall(await request.json());
      calls.push(call);
      const reply = await agent.script[call.role]?.(call) ?? await HONEST[call.role]?.(call) ?? "";
      return Response.json(typeof reply === "string" ? { stdout: reply, exitCode: 0 } : reply);
    },
  );
  server.unref();
  const client = fileURLToPath(new URL("./agent_client.ts", import.meta.url));
  const agent: ScriptedAgent = {
    command: [
      Deno.execPath(),
      "run",
      "-A",
      "--no-config",
      "--no-lock",
      client,
      `http://127.0.0.1:${server.addr.port}`,
    ],
    script,
    calls,
    log: () => calls.map(({ role, task }) => task ? `${role}:${task}` : role),
    [Symbol.asyncDispose]: () => Promise.resolve(stop.abort()),
  };
  return agent;
}

function toCall({ env, cwd, pid, prompt }): Call {
  const marker = Object.keys(env).find((name) => name.startsWith("HARNESS_PROCESS_"));
  return {
    role: env.HARNESS_ROLE,
    feature: env.HARNESS_FEATURE,
    task: env.HARNESS_TASK,
    attempt: Number(env.HARNESS_ATTEMPT),
    prompt,
    cwd,
    pid: marker ? processesWith(marker).at(-1) : pid,
    env,
    write(path, text) {
      Deno.mkdirSync(dirname(join(cwd, path)), { recursive: true });
      Deno.writeTextFileSync(join(cwd, path), text);
    },
    read: (path) => Deno.readTextFileSync(join(cwd, path)),
  };
}
