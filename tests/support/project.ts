// A scratch repository with the built program, real git and a scripted agent. PATH holds no agent CLI.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { environmentOf, linkTools, PROGRAM, untilGone } from "../../scripts/tools.ts";
import { exists, listFolder } from "../../src/exec/system/files.ts";
import { tryLock } from "../../src/exec/system/lock.ts";
import { exec, type Ran, type RunOptions, succeeded } from "./commands.ts";
import { discovery, plan, type Script, type ScriptedAgent, startScriptedAgent } from "./scripted_agent.ts";

export { PROGRAM };

const TOOLS =
  "agent-harness git sh bash env cat cp mv rm mkdir touch ls ln chmod grep sed awk tr cut sort head tail wc test " +
  "true false sleep echo printf dirname basename uname readlink expr find yes ps kill setsid node npm npx bwrap socat";

export interface ProjectOptions {
  /** Committed on main, over a README and a `check.sh` that fails while any file under src/ says BROKEN. */
  files?: Record<string, string>;
  /** Over a config with that check and the scripted agent. Null writes no config. */
  config?: Record<string, unknown> | null;
  script?: Script;
  env?: Record<string, string>;
  /** Further folders for PATH. */
  path?: string[];
  /** The name of the repository's folder. */
  name?: string;
}

export class TestProject implements AsyncDisposable {
  /** Holds the repository, HOME and the tools. */
  readonly scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "harness-test-" }));
  readonly root: string;
  readonly home = join(this.scratch, "home");
  readonly bin = join(this.scratch, "bin");
  readonly env: Record<string, string>;
  readonly agent: ScriptedAgent;

  protected constructor({ script, env, path = [], name = "repo" }: ProjectOptions) {
    this.root = join(this.scratch, name);
    this.agent = startScriptedAgent(script);
    for (const folder of [this.root, this.home]) Deno.mkdirSync(folder, { recursive: true });
    linkTools(this.bin, TOOLS);
    this.env = { ...environmentOf(this.home, this.bin, ...path), USER: "tester", LANG: "C.UTF-8", ...env };
  }

  static async create(options: ProjectOptions = {}): Promise<TestProject> {
    const project = new this(options);
    await project.git("init", "--quiet", "--initial-branch=main");
    await project.git("config", "user.name", "Tester");
    await project.git("config", "user.email", "tester@example.com");
    const files = { "README.md": "# Sample\n", "check.sh": "! grep -rs BROKEN src\n", ...options.files };
    for (const [path, text] of Object.entries(files)) project.write(path, text);
    if (options.config !== null) project.configure(options.config);
    await project.commitAll("Start");
    return project;
  }

  configure(config: Record<string, unknown> = {}): void {
    const defaults = {
      checks: { test: "sh check.sh" },
      roles: { default: { provider: "scripted" } },
      providers: { scripted: { command: this.agent.command } },
    };
    this.write("harness.config.json", JSON.stringify({ ...defaults, ...config }, null, 2));
  }

  /** For a process that the test signals or talks to. */
  spawn(command: string[], options: Deno.CommandOptions = {}): Deno.ChildProcess {
    return new Deno.Command(command[0], {
      args: command.slice(1),
      cwd: this.root,
      clearEnv: true,
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
      ...options,
      env: { ...this.env, ...options.env },
    }).spawn();
  }

  exec(command: string[], options: RunOptions = {}): Promise<Ran> {
    return exec(command, { cwd: this.root, ...options, env: { ...this.env, ...options.env } });
  }

  /** Runs a shell script that has to succeed, and returns what it printed. */
  async sh(script: string, cwd = this.root): Promise<string> {
    return succeeded([script], await this.exec(["sh", "-ec", script], { cwd })).stdout;
  }

  /** Runs agent-harness, whatever comes of it. */
  try(...args: string[]): Promise<Ran> {
    return this.exec([PROGRAM, ...args]);
  }

  /** Runs agent-harness, and fails the test unless it exits 0. */
  async run(...args: string[]): Promise<Ran> {
    return succeeded(args, await this.try(...args));
  }

  async git(...args: string[]): Promise<string> {
    return succeeded(args, await this.exec(["git", ...args])).stdout.trimEnd();
  }

  async commitAll(message: string): Promise<void> {
    await this.git("add", "-A");
    await this.git("commit", "--quiet", "-m", message);
  }

  /** Queues an auto-approved feature. */
  async queue(id = "f", ...flags: string[]): Promise<void> {
    await this.run("queue", "add", `add ${id}`, "--id", id, "--auto-approve", ...flags);
  }

  /** Writes a feature's documents as a person would, so that no drafting role is called for it. */
  draft(planText = plan("a"), id = "f"): void {
    this.write(`specs/${id}/discovery.md`, discovery());
    this.write(`specs/${id}/context-pack.md`, "# Context\n");
    this.write(`specs/${id}/plan.md`, planText);
  }

  /** Queues an auto-approved feature whose documents are written already. */
  async queuePlanned(planText = plan("a"), id = "f", ...flags: string[]): Promise<void> {
    this.draft(planText, id);
    await this.queue(id, ...flags);
  }

  /** Runs the loop, and returns the question on which the feature then has to be parked. */
  async loopUntilParked(id = "f") {
    const { status, question } = await this.loopFor(id);
    assert.equal(status, "parked");
    return question;
  }

  /** Runs the loop, after which the feature has to be committed. */
  async loopUntilDone(id = "f"): Promise<void> {
    const { status, question } = await this.loopFor(id);
    assert.equal(status, "done", JSON.stringify(question));
  }

  protected async loopFor(id: string) {
    const { stdout } = await this.run("loop", "--json");
    return JSON.parse(stdout.trim().split("\n").at(-1)).features.find((feature) => feature.id === id);
  }

  /** A shell command for a check, set-up or git hook. The script hears of it as a call to `name`. */
  probe(name: string): string {
    return `HARNESS_ROLE=${name} ${this.agent.command.map((word) => `'${word}'`).join(" ")} </dev/null`;
  }

  /** Replaces the first `from` in a file, which has to be there. */
  edit(path: string, from: string | RegExp, to: string): void {
    const text = this.read(path);
    assert.notEqual(text.replace(from, to), text, `${path} has no ${from}`);
    this.write(path, text.replace(from, to));
  }

  async status(id = "f") {
    return JSON.parse((await this.run("status", id, "--json")).stdout);
  }

  journal(id = "f") {
    return this.read(`.git/agent-harness/features/${id}/journal.jsonl`).trim().split("\n").map((line) =>
      JSON.parse(line)
    );
  }

  entries(type: string, id = "f") {
    return this.journal(id).filter((entry) => entry.type === type);
  }

  /** The files that the feature's commit changes, less its record. */
  async committedFiles(id = "f"): Promise<string[]> {
    const files = await this.git("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", `feature/${id}`);
    return files.split("\0").filter((path) => path && path !== `specs/${id}.intoto.jsonl`);
  }

  /** The predicate of the signed record in the feature's commit. */
  async record(id = "f") {
    const { openEnvelope } = await import("../../src/tools/attestation/envelope.ts");
    const { statement, keys } = await openEnvelope(
      await this.git("show", `feature/${id}:specs/${id}.intoto.jsonl`),
    );
    assert.equal(keys.length, 1);
    return statement.predicate;
  }

  write(path: string, text: string, mode?: number): void {
    Deno.mkdirSync(dirname(join(this.root, path)), { recursive: true });
    Deno.writeTextFileSync(join(this.root, path), text, { mode });
  }

  gitHook(name: string, body: string): void {
    this.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
  }

  read(path: string): string {
    return Deno.readTextFileSync(join(this.root, path));
  }

  has(path: string): boolean {
    return exists(join(this.root, path));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // The UI leaves its loop up.
    const loops = join(this.root, ".git/agent-harness/loops");
    for (const { name } of listFolder(loops)) {
      using stale = tryLock(join(loops, name));
      if (!stale && Number(name) !== Deno.pid) {
        await this.exec(["sh", "-c", `kill ${name}; ${untilGone(name)}`]);
      }
    }
    await this.agent[Symbol.asyncDispose]();
    await Deno.remove(this.scratch, { recursive: true });
  }
}

export async function outputOf(child: Deno.ChildProcess): Promise<Ran> {
  const { code, stdout, stderr } = await child.output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}
