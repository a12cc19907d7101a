// Stands in for one Claude Code session: it fires the installed hook lines with the client's payloads.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import type { Ran } from "./commands.ts";
import { type ProjectOptions, TestProject } from "./project.ts";
import { architecture, discovery, PASS, plan } from "./scripted_agent.ts";

export interface Verdict {
  decision: "allow" | "deny" | "ask";
  reason: string;
  input?: Record<string, unknown>;
  context?: string;
}

export class ClientSession {
  /** The project's folder as the client knows it. */
  dir: string;
  env: Record<string, string> = {};

  constructor(readonly project: TestProject, readonly id = "session-1") {
    this.dir = project.root;
  }

  get transcript(): string {
    return join(this.project.home, `${this.id}.jsonl`);
  }

  /** The answer of the line that the settings hold for this event and tool; empty if there is none. */
  async fire(event: string, fields: Record<string, unknown> = {}) {
    const { hooks } = JSON.parse(this.project.read(".claude/settings.json"));
    const group = hooks[event]?.find(({ matcher }) =>
      !matcher || matcher.split("|").includes(fields.tool_name)
    );
    if (!group) return {};
    const env = { CLAUDE_PROJECT_DIR: this.dir, ...this.env };
    const payload = {
      session_id: this.id,
      transcript_path: this.transcript,
      cwd: this.dir,
      hook_event_name: event,
      ...fields,
    };
    const stdin = JSON.stringify(payload);
    const { code, stdout, stderr } = await this.project.exec(["/bin/sh", "-c", group.hooks[0].command], {
      env,
      stdin,
    });
    assert.equal(code, 0, stderr);
    return stdout ? JSON.parse(stdout) : {};
  }

  async before(tool_name: string, tool_input: object, fields: object = {}): Promise<Verdict> {
    const answer = await this.fire("PreToolUse", {
      tool_name,
      tool_input,
      tool_use_id: crypto.randomUUID(),
      ...fields,
    });
    assert.equal(answer.systemMessage, undefined);
    const { permissionDecision, permissionDecisionReason, updatedInput, additionalContext } =
      answer.hookSpecificOutput ?? {};
    return {
      decision: permissionDecision ?? "allow",
      reason: permissionDecisionReason ?? "",
      input: updatedInput,
      context: additionalContext,
    };
  }

  ask(command: string): Promise<Verdict> {
    return this.before("Bash", { command });
  }

  edit(path: string, fields: object = {}): Promise<Verdict> {
    return this.before("Write", { file_path: `${this.dir}/${path}`, content: "" }, fields);
  }

  /** Runs a command that the hooks have to allow. */
  async bash(command: string): Promise<Ran> {
    const { decision, reason } = await this.ask(command);
    assert.equal(decision, "allow", reason);
    return await this.project.exec(["bash", "-c", command], {
      env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: this.id },
    });
  }

  async next() {
    const { code, stdout, stderr } = await this.bash("agent-harness next --json");
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }

  async dispatch(subagent_type: string, task?: string | null): Promise<Subagent> {
    const ticket = crypto.randomUUID();
    const prompt = `FEATURE: f\n${task ? `TASK-ID: ${task}` : ""}`;
    const { decision, reason, input } = await this.before("Agent", { subagent_type, prompt }, {
      tool_use_id: ticket,
    });
    assert.equal(decision, "allow", reason);
    return new Subagent(this, subagent_type, ticket, String(input.prompt));
  }

  /** Has honest agents do each step, until the directions are of this stage or need more than an agent. */
  async runTo(stage?: string, tasks = plan("a", "b")) {
    const replies = {
      interviewer: discovery(),
      researcher: "# Context\nText files.",
      architect: architecture(),
      planner: tasks,
      reviewer: PASS,
      security: PASS,
    };
    for (;;) {
      const directions = await this.next();
      if (directions.stage === stage || directions.action !== "dispatch") return directions;
      for (const { agent, role, task } of directions.jobs) {
        const subagent = await this.dispatch(agent, task);
        if (role === "developer") this.project.write(`src/${task}.txt`, `${task}\n`);
        await subagent.stop(replies[role] ?? "Done.");
      }
    }
  }
}

export class Subagent {
  readonly id = crypto.randomUUID().slice(0, 8);

  constructor(
    readonly session: ClientSession,
    readonly type: string,
    readonly ticket: string,
    readonly prompt = "",
  ) {
    Deno.mkdirSync(dirname(this.file("")), { recursive: true });
    Deno.writeTextFileSync(this.file(".meta.json"), JSON.stringify({ agentType: type, toolUseId: ticket }));
  }

  file(ending: string): string {
    return `${this.session.transcript.replace(".jsonl", "")}/subagents/agent-${this.id}${ending}`;
  }

  get fields() {
    return { agent_id: this.id, agent_type: this.type };
  }

  edit(path: string): Promise<Verdict> {
    return this.session.edit(path, this.fields);
  }

  ask(command: string): Promise<Verdict> {
    return this.session.before("Bash", { command }, this.fields);
  }

  /** Runs a command, at a cost of 110 tokens. */
  async bash(command: string): Promise<void> {
    assert.equal((await this.ask(command)).decision, "allow");
    const content = [{ type: "tool_use", id: crypto.randomUUID(), name: "Bash", input: { command } }];
    const message = { id: crypto.randomUUID(), usage: { input_tokens: 100, output_tokens: 10 }, content };
    Deno.writeTextFileSync(this.file(".jsonl"), `${JSON.stringify({ type: "assistant", message })}\n`, {
      append: true,
    });
    const { code, stderr } = await this.session.project.exec(["bash", "-c", command]);
    assert.equal(code, 0, stderr);
  }

  async stop(reply: string): Promise<void> {
    const fields = {
      ...this.fields,
      agent_transcript_path: this.file(".jsonl"),
      last_assistant_message: reply,
    };
    assert.deepEqual(await this.session.fire("SubagentStop", fields), {});
  }
}

/** An initialised repository whose config chooses auto-approval, unless `options` say otherwise. */
export async function initialised(options: ProjectOptions = {}, ...flags: string[]): Promise<TestProject> {
  const project = await TestProject.create({
    ...options,
    config: { loop: { auto_approve: true }, ...options.config },
  });
  await project.run("init", "--yes", ...flags);
  await project.commitAll("Install");
  return project;
}

/** A session in which the feature `f` has just been started. */
export async function started(project: TestProject): Promise<ClientSession> {
  const session = new ClientSession(project);
  const { code, stderr } = await session.bash("agent-harness use --new 'add f' --id f");
  assert.equal(code, 0, stderr);
  return session;
}

export function assertRefused({ decision, reason }: Verdict, pattern: RegExp, what = ""): void {
  assert.equal(decision, "deny", `${what} ${reason}`);
  assert.match(reason, pattern, `${what}: ${reason}`);
  assert.match(reason, /\[[\w-]+\] .+\. Next: \S/s);
}

export function assertAllowed({ decision, reason }: Verdict, what = ""): void {
  assert.equal(decision, "allow", `${what} ${reason}`);
}
