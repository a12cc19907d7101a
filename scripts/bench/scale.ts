// Ten times the usual size against the usual size: of a repository's features, a plan's tasks and a journal.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { formatJournal, JOURNAL_FILE, stamp } from "../../src/core/documents/journal.ts";
import type { Event } from "../../src/core/events.ts";
import { git } from "../../src/exec/git/git.ts";
import type { Repository } from "../../src/exec/git/repository.ts";
import { writeAtomic } from "../../src/exec/system/files.ts";
import { scratchRepository } from "../corpus.ts";
import { Client } from "./hooks.ts";
import { type Figure, figure, reportFigures } from "./support/figures.ts";
import { measureLoop } from "./support/loop_run.ts";
import { type Cost, medians, type Subject } from "./support/measure.ts";
import { PROGRAM } from "../tools.ts";

const USUAL = { features: 200, tasks: 20, lines: 10_000 };
const FACTOR = 10;
/** What "no slower" allows for the noise between two medians. */
const SAME = 1.2;

const CONFIG = {
  checks: { test: "true" },
  roles: { default: { provider: "script" } },
  providers: {
    script: { command: ["sh", "-c", 'echo Edited >src.txt; echo \'{"status": "pass"}\''] },
  },
};
const GIT_SETTINGS = { "user.name": "bench", "user.email": "bench@example.com", "commit.gpgSign": "false" };

function writeDocuments(root: string, id: string, plan: string): void {
  const documents = {
    "discovery.md":
      "## Intent\nEdit.\n## Edge cases\n## Non-functionals\n## Acceptance criteria\n- AC1: Edited.\n",
    "context-pack.md": "# Context\n",
    "plan.md": plan,
  };
  for (const [name, text] of Object.entries(documents)) writeAtomic(join(root, "specs", id, name), text);
}

function task(id: string, footprint: string, more = ""): string {
  return `## Task ${id}\n\`\`\`task\nid: ${id}\nagent: specialist-backend\nfootprint: [${footprint}]\n` +
    `satisfies: [AC1]\n${more}\`\`\`\n`;
}

/** Commits one feature, and copies its record. One feature in ten is only a line in the queue. */
async function addFeatures({ root, stateDir }: Repository, client: Client, count: number): Promise<void> {
  writeDocuments(root, "done", task("a", "src.txt"));
  await client.harness("queue", "add", "Done", "--id", "done", "--auto-approve");
  await client.harness("loop", "--fail-on-parked");
  const features = Array.from(
    { length: count },
    (_, n) => ({ id: `f${n}`, description: `Feature ${n}`, status: n % 10 === 0 ? "pending" : "done" }),
  );
  for (const { id } of features.filter(({ status }) => status === "done")) {
    cpSync(join(stateDir, "features/done"), join(stateDir, "features", id), { recursive: true });
  }
  writeAtomic(join(root, "specs/_queue.json"), JSON.stringify({ features }, null, 2));
}

/** Each task has a contract file of its own, and consumes that of the task before it. */
async function addPlan(root: string, client: Client, tasks: number): Promise<void> {
  const plan = Array.from({ length: tasks }, (_, n) => {
    writeAtomic(join(root, `specs/big/contracts/api-${n}.md`), `What task ${n} offers.\n`);
    return task(`t${n}`, `src/${n}/`, `produces: [api-${n}]\n${n > 0 ? `consumes: [api-${n - 1}]\n` : ""}`);
  });
  writeDocuments(root, "big", plan.join(""));
  await client.harness("queue", "add", "Big", "--id", "big");
  await client.harness("approve", "big");
}

/** Finished calls of 100 lines each, most of which are tool calls and running totals, as in a real journal. */
function lengthenJournal({ stateDir }: Repository, lines: number): void {
  const usage = { input: 1, output: 1, cache_read: 0, cache_write: 0, cost_usd: null };
  const events = Array.from({ length: lines }, (_, n): Event => {
    const call = `c${Math.floor(n / 100)}`;
    if (n % 100 === 0) {
      return { type: "call_started", call, role: "researcher", attempt: 1, provider: "script" };
    }
    if (n % 100 === 99) return { type: "call_ended", call, outcome: "replied", usage };
    return n % 2 ? { type: "tool_called", call, name: "Read" } : { type: "call_used", call, usage };
  });
  Deno.writeTextFileSync(join(stateDir, "features/big", JOURNAL_FILE), formatJournal(stamp(events)), {
    append: true,
  });
}

async function subjectsAt(scale: number, cleanUp: DisposableStack) {
  const repository = cleanUp.use(
    await scratchRepository((root) => writeAtomic(join(root, "harness.config.json"), JSON.stringify(CONFIG))),
  );
  const { root } = repository;
  const client = new Client(root);
  for (const setting of Object.entries(GIT_SETTINGS)) await git(root, ["config", ...setting]);
  await client.harness("init", "--yes");
  await git(root, ["add", "--all"]);
  await git(root, ["commit", "--message=Install"]);
  await addFeatures(repository, client, USUAL.features * scale);
  await addPlan(root, client, USUAL.tasks * scale);
  lengthenJournal(repository, USUAL.lines * scale);
  await client.harness("use", "big");
  await client.allowed("Bash", { command: "true" });
  const developer = await client.dispatch("specialist-backend");

  const command = (...args: string[]): Subject => ({ command: [PROGRAM, ...args], cwd: root });
  const edit = (path: string): object => ({ file_path: join(root, path), old_string: "a", new_string: "b" });
  return {
    commands: {
      "`status` of every feature": command("status"),
      "`metrics` of every feature": command("metrics"),
      "`queue add`": command("queue", "add", "One more"),
      "`status` of the large feature": command("status", "big"),
      "`validate` of the large feature": command("validate", "big"),
      "`trace show` of the large feature": command("trace", "show", "big"),
    },
    hooks: {
      "The hooks of a Bash call": await client.allowed("Bash", { command: "npm test" }, developer),
      "The hooks of an Edit call": await client.allowed("Edit", edit("src/0/a.txt"), developer),
      "The hook at the start of a session": client.subject(["SessionStart"], { source: "resume" }),
    },
  };
}

function growth(name: string, large: Cost, usual: Cost): Figure[] {
  return [
    figure(`${name}: time`, large.cpuMs, usual.cpuMs, "≤", FACTOR),
    figure(`${name}: memory`, large.megabytes, usual.megabytes, "≤", FACTOR, "MB"),
  ];
}

using cleanUp = new DisposableStack();
const [usual, large] = [await subjectsAt(1, cleanUp), await subjectsAt(FACTOR, cleanUp)];
const figures: Figure[] = [];
for (const name of Object.keys(usual.commands) as (keyof typeof usual.commands)[]) {
  const costs = await medians(3, { usual: usual.commands[name], large: large.commands[name] });
  figures.push(...growth(name, costs.large, costs.usual));
}
const loopAt = (scale: number): Promise<Cost> => measureLoop({ tasks: USUAL.tasks * scale });
figures.push(...growth("`loop` through all the tasks", await loopAt(FACTOR), await loopAt(1)));
for (const name of Object.keys(usual.hooks) as (keyof typeof usual.hooks)[]) {
  const costs = await medians(11, { usual: usual.hooks[name], large: large.hooks[name] });
  figures.push(figure(name, costs.large.cpuMs, costs.usual.cpuMs, "≤", SAME));
}
reportFigures(figures);
