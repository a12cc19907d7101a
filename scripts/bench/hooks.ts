// The CPU time of the installed hook lines, against an empty Deno program in the same run.
import { join } from "node:path";
import { writeAtomic } from "../../src/exec/system/files.ts";
import { listHooks, SETTINGS_FILE } from "../../src/tools/install/settings.ts";
import { parseSettings } from "../../src/tools/install/settings_schema.ts";
import { commitAll, run, scratchRepository } from "../corpus.ts";
import { DIST } from "../project.ts";
import { type Figure, figure, reportFigures } from "./support/figures.ts";
import { emptyDeno, medians, type Subject } from "./support/measure.ts";
import { PROGRAM } from "../tools.ts";

const FILES = 20_000;
const CHANGED = 10;
const SESSION = "bench";
const CONFIG = { checks: { test: "true" }, roles: { tester: false } };

const DOCUMENTS = {
  "discovery.md":
    "## Intent\nEdit.\n## Edge cases\n## Non-functionals\n## Acceptance criteria\n- AC1: Edited.\n",
  "context-pack.md": "# Context\n",
  "plan.md": "```task\nid: a\nagent: specialist-backend\nfootprint: [src/0/]\nsatisfies: [AC1]\n```\n",
};

const pathOf = (index: number): string => `src/${Math.floor(index / 100)}/${index}.txt`;

async function benchHooks(): Promise<Figure[]> {
  using repository = await scratchRepository((root) => {
    for (let index = 0; index < FILES; index++) writeAtomic(join(root, pathOf(index)), `File ${index}\n`);
    writeAtomic(join(root, "harness.config.json"), JSON.stringify(CONFIG));
  });
  const { root } = repository;
  const client = new Client(root);
  await client.harness("init", "--yes");
  await commitAll(root, "Install");
  const edit = { file_path: join(root, pathOf(0)), old_string: "File", new_string: "Changed" };
  const idle = await medians(41, {
    empty: emptyDeno(),
    bash: await client.allowed("Bash", { command: "npm test" }),
    edit: await client.allowed("Edit", edit),
  });

  for (const [name, text] of Object.entries(DOCUMENTS)) writeAtomic(join(root, "specs/f", name), text);
  await client.harness("queue", "add", "Edit", "--id", "f", "--auto-approve");
  await client.harness("use", "f");
  await client.allowed("Bash", { command: "true" });
  const developer = await client.dispatch("specialist-backend");
  const active = await medians(41, {
    empty: emptyDeno(),
    bash: await client.allowed("Bash", { command: "npm test && git diff" }, developer),
    edit: await client.allowed("Edit", edit, developer),
  });

  for (let index = 0; index < CHANGED; index++) writeAtomic(join(root, pathOf(index)), "Changed\n");
  await client.end(developer, "Done.");
  for (const _ of ["task", "integration"]) {
    await client.end(await client.dispatch("reviewer"), '{"status": "pass"}');
  }
  const commit = await medians(15, {
    empty: emptyDeno(),
    status: { command: ["git", "status"], cwd: root },
    gate: {
      ...await client.allowed("Bash", { command: "git add -A && git commit -m Edit" }),
      // The gate stages the chain, which the next round is not to find done.
      prepare: () => new Deno.Command("git", { args: ["reset", "--quiet"], cwd: root }).outputSync(),
    },
  });
  return [
    figure("No feature: the hooks of a Bash call", idle.bash.cpuMs, idle.empty.cpuMs, "≤", 0.3),
    figure("No feature: the hooks of an Edit call", idle.edit.cpuMs, idle.empty.cpuMs, "≤", 0.3),
    figure("Feature active: an ordinary Bash call", active.bash.cpuMs, active.empty.cpuMs, "≤", 2),
    figure("Feature active: an ordinary Edit call", active.edit.cpuMs, active.empty.cpuMs, "≤", 2),
    figure(
      "A commit that passes, over `git status` and the program",
      commit.gate.cpuMs,
      commit.status.cpuMs + commit.empty.cpuMs,
      "≤",
      3,
    ),
  ];
}

/** Fires the hook lines as Claude Code does. */
export class Client {
  #count = 0;

  constructor(private readonly root: string) {}

  harness(...args: string[]): Promise<string> {
    return run(["env", "CLAUDECODE=1", `CLAUDE_CODE_SESSION_ID=${SESSION}`, PROGRAM, ...args], this.root);
  }

  /** The hooks before and after one tool call. Throws if they answer, so that a refusal is never measured. */
  async allowed(tool_name: string, tool_input: object, agent: object = {}): Promise<Subject> {
    const subject = this.subject(["PreToolUse", "PostToolUse"], { tool_name, tool_input, ...agent });
    const answer = await run(subject.command, this.root);
    if (answer) throw new Error(`A hook answered: ${answer}`);
    return subject;
  }

  /** Starts the step that is due, and returns the fields by which hooks know its subagent. */
  async dispatch(agent_type: string): Promise<object> {
    await this.harness("next");
    const id = `agent-${this.#count}`;
    await this.#fire("PreToolUse", {
      tool_name: "Agent",
      tool_use_id: id,
      tool_input: { subagent_type: agent_type },
    });
    writeAtomic(
      join(this.root, `.git/transcript/subagents/agent-${id}.meta.json`),
      JSON.stringify({ toolUseId: id }),
    );
    return { agent_id: id, agent_type };
  }

  async end(agent: object, last_assistant_message: string): Promise<void> {
    await this.#fire("SubagentStop", { ...agent, last_assistant_message });
  }

  #fire(event: string, fields: Record<string, unknown>): Promise<string> {
    return run(this.subject([event], fields).command, this.root);
  }

  /** The lines that the settings hold for these events, each in a subshell with its payload on stdin. */
  subject(events: string[], fields: Record<string, unknown>): Subject {
    const { root } = this;
    const settings = parseSettings(Deno.readTextFileSync(join(root, SETTINGS_FILE)), SETTINGS_FILE);
    const lines = listHooks(settings)
      .filter(({ event, matcher }) =>
        events.includes(event) && (matcher?.split("|").includes(String(fields.tool_name)) ?? true)
      )
      .map(({ event, command }) => {
        const payload = join(root, `.git/payload-${this.#count++}.json`);
        const known = {
          hook_event_name: event,
          session_id: SESSION,
          cwd: root,
          transcript_path: join(root, ".git/transcript.jsonl"),
        };
        writeAtomic(payload, JSON.stringify({ ...known, ...fields }));
        return `(exec <'${payload}'; ${command})`;
      });
    return {
      command: [
        "/bin/sh",
        "-c",
        `export CLAUDE_PROJECT_DIR="$0" PATH="$1:$PATH"; ${lines.join("; ")}`,
        root,
        DIST,
      ],
      cwd: root,
    };
  }
}

if (import.meta.main) reportFigures(await benchHooks());
