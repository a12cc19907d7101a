// The engine's invariants, under seeded orders of steps, decisions and crashes. Only git is real.
// The fault campaign shows them with real processes.
import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import type { CallRequest, Provider } from "../src/agents/provider.ts";
import { HarnessError } from "../src/core/error.ts";
import { takeFeature } from "../src/engine/catalog.ts";
import { abandon, answer, requeue } from "../src/engine/decisions/decisions.ts";
import { revise } from "../src/engine/decisions/revise.ts";
import { approve, reject } from "../src/engine/decisions/yes_or_no.ts";
import { openProject, type Project } from "../src/engine/feature/project.ts";
import { runQueue } from "../src/engine/harness/running.ts";
import { startFeature } from "../src/engine/start.ts";
import { verify } from "../src/engine/verify/verify.ts";
import { git } from "../src/exec/git/git.ts";
import { readText, writeAtomic } from "../src/exec/system/files.ts";
import { TestEngine } from "./support/engine.ts";
import { memoryStore } from "./support/memory_store.ts";
import { fakeRunner } from "./support/runner.ts";
import { fail, HONEST, plan } from "./support/scripted_agent.ts";

// For a longer search: deno test -A --no-check tests/interleavings_test.ts -- SEED RUNS
const [SEED = 1, RUNS = 12] = Deno.args;

const FILES = ["src/a.txt", "src/b.txt"];
const DECISIONS = {
  approve,
  requeue,
  abandon,
  reject: (feature) => reject(feature, "Plan it again"),
  answer: (feature) => answer(feature, "Go on"),
  revise: (feature) => revise(feature, "Say it in other words"),
};
const CRASHES = ["crash before the write", "crash after the write"];
const FAULTS = ["broken work", "failed review"];

/** Each move comes as the loops make their `after`th write since the last move, or once they are idle. */
const move = fc.noBias(fc.record({
  after: fc.integer({ min: 1, max: 8 }),
  what: fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom(...CRASHES) },
    { weight: 4, arbitrary: fc.constantFrom(...FAULTS) },
    { weight: 4, arbitrary: fc.constantFrom("approve") },
    { weight: 5, arbitrary: fc.constantFrom("requeue", "reject", "answer", "revise") },
    { weight: 1, arbitrary: fc.constantFrom("abandon") },
  ),
}));

class World {
  readonly #store = memoryStore();
  readonly #faults = new Set<string>();
  /** The contents on which the check has passed. */
  readonly #checked = new Set<string>();
  /** The entries that a loop took for written. */
  readonly #heard: string[] = [];
  readonly #decided: string[] = [];
  readonly #deciding: Promise<void>[] = [];
  #writes = 0;
  #edits = 0;
  #hasMetGap = false;

  constructor(private readonly base: Project, private readonly moves) {}

  async play(autoApprove: boolean): Promise<void> {
    await startFeature(this.#project(), "Add two files", { id: "f", autoApprove });
    while (this.moves.length > 0) {
      const left = this.moves.length;
      await Promise.all([this.#loop(), this.#loop()]);
      if (this.moves.length === left) this.#make(this.moves.shift().what);
      await Promise.all(this.#deciding);
    }
    for (let run = 0; run < 5; run++) {
      await this.#loop();
      const { closed, parked } = (await this.#feature()).facts().progress;
      if (closed) break;
      await this.#decide(parked?.park.kind === "plan" ? "approve" : "requeue");
    }
    await this.#judge();
  }

  async #judge(): Promise<void> {
    const feature = await this.#feature();
    const entries = feature.entries();
    const count = (list: string[], name: string): number => list.filter((each) => each === name).length;
    const types = entries.map(({ type }) => type);
    const story = types.join(" ");
    const kept = new Set(entries.map(keyOf));
    assert.deepEqual(this.#heard.filter((key) => !kept.has(key)), [], "An entry was lost");
    assert.equal(count(types, "abandoned"), count(this.#decided, "abandon"), story);
    assert.ok(count(types, "approved") >= count(this.#decided, "approve"), story);
    assert.doesNotMatch(
      entries.map((entry) => entry.type === "call_started" ? entry.role : entry.type).join(" "),
      /(?:^|rejected)(?:(?!approved).)*developer/,
      `Built with no approval: ${story}`,
    );
    assert.equal(
      feature.facts().progress.closed?.type,
      this.#decided.includes("abandon") ? "abandoned" : "committed",
      story,
    );

    const { root } = this.base.repository;
    const hasBranch = await git(root, ["branch", "--list", "feature/f"]) !== "";
    const commits = hasBranch ? (await git(root, ["log", "-g", "--format=%H", "feature/f"])).split("\n") : [];
    const contents = await Promise.all(
      commits.map(async (commit) =>
        (await Promise.all(FILES.map((path) => git(root, ["show", `${commit}:${path}`])))).join()
      ),
    );
    for (const content of contents) {
      assert.ok(this.#checked.has(content), `${content} was committed unchecked: ${story}`);
    }
    const recorded = entries.flatMap((entry) => entry.type === "committed" ? [entry.commit] : []);
    // A commit that a crash left unrecorded may give way to one of other work.
    const standing = commits.filter((commit, index) =>
      index === 0 || recorded.includes(commit) || contents[index] === contents[index - 1]
    );
    assert.ok(standing.length <= 1 + count(types, "reopened"), `Committed twice: ${story}`);
    if (this.#decided.includes("abandon")) return;
    assert.deepEqual(recorded, standing.toReversed(), story);
    assert.ok((await verify(this.#project(), "feature/f")).ok, story);
  }

  /** One process. Once it has crashed, nothing that it still tries reaches the store. */
  async #loop(): Promise<void> {
    const crash = new AbortController();
    const append = async (journal: string, position: number, lines: string[]): Promise<boolean> => {
      crash.signal.throwIfAborted();
      // Chance would seldom hit the gap between the branch's move and its entry, so each world does once.
      const isInGap = !this.#hasMetGap && lines.some((line) => JSON.parse(line).type === "committed");
      this.#hasMetGap ||= isInGap;
      const isDue = ++this.#writes >= this.moves[0]?.after;
      const what = isInGap ? CRASHES[0] : isDue ? this.moves.shift().what : undefined;
      if (what) this.#make(what);
      if (CRASHES.includes(what)) crash.abort(new HarnessError("operational", "Crashed"));
      const isWritten = what !== CRASHES[0] && await this.#store.append(journal, position, lines);
      crash.signal.throwIfAborted();
      return isWritten;
    };
    const { result } = await runQueue({ ...this.#project(), store: { ...this.#store, append } }, {
      signal: crash.signal,
      parallel: 2,
      onEntry: (entry) => this.#heard.push(keyOf(entry)),
    }).catch((error) => crash.signal.aborted ? { result: undefined } : Promise.reject(error));
    if (!crash.signal.aborted) assert.deepEqual(result.errors, []);
  }

  #make(what: string): void {
    this.#writes = 0;
    if (FAULTS.includes(what)) this.#faults.add(what);
    if (what in DECISIONS) this.#deciding.push(this.#decide(what));
  }

  /** A decision that does not fit the moment is refused. */
  async #decide(what: string): Promise<void> {
    try {
      await DECISIONS[what](await this.#feature());
      this.#decided.push(what);
    } catch (error) {
      if (!(error instanceof HarnessError && error.kind === "refusal")) throw error;
    }
  }

  #feature() {
    return takeFeature(this.#project(), "f");
  }

  #project(): Project {
    const runner = fakeRunner((cwd) =>
      this.#checked.add(FILES.map((path) => readText(join(cwd, path))).join())
    );
    const scripted: Provider = {
      name: "scripted",
      assertAvailable() {},
      call: (request) =>
        Promise.resolve({
          outcome: { kind: "replied", reply: this.#reply(request) },
          usage: null,
          deniedCommands: [],
        }),
    };
    return { ...this.base, store: this.#store, runner, providers: { scripted } };
  }

  #reply({ role, task, cwd }: CallRequest): string {
    if (role === "planner") return plan("a", "b");
    if (role === "reviewer" && this.#faults.delete("failed review")) return fail(`Not ${this.#edits}`);
    if (role !== "developer") return HONEST[role]();
    const text = this.#faults.delete("broken work") ? "BROKEN" : "Work";
    writeAtomic(join(cwd, task === "b" ? FILES[1] : FILES[0]), `${text} ${++this.#edits}`);
    return "Done.";
  }
}

function keyOf({ at, type }): string {
  return `${at} ${type}`;
}

Deno.test("no order of steps, decisions and crashes builds or commits unchecked, loses an entry or commits twice", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(move, { minLength: 6, maxLength: 10 }),
      fc.boolean(),
      async (moves, autoApprove) => {
        await using project = await TestEngine.create();
        await new World(await openProject(project.root), [...moves]).play(autoApprove);
      },
    ),
    {
      seed: Number(SEED),
      numRuns: Number(RUNS),
      timeout: 120_000,
      endOnFailure: true,
      includeErrorInReport: true,
    },
  ));
