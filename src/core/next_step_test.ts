// Properties of the whole pipeline, over any plan and any run of luck. The world is simulated; the rules are real.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isOverBudget, spendOf } from "./budget.ts";
import { INTEGRATION } from "./chain.ts";
import { configSchema } from "./config.ts";
import type { Facts } from "./facts.ts";
import { commitGate, dispatchGate } from "./gates.ts";
import { nextSteps } from "./next_step.ts";
import { apply, failuresOf, startProgress, taskProgress } from "./progress.ts";
import { buildTaskGraph } from "./schedule.ts";
import { isAgentStep } from "./stages/stage.ts";
import { failure, PASS, settle } from "./verdict.ts";

const MISHAPS = [
  "mechanical",
  "contract",
  "ambiguity",
  "repeat",
  "stray",
  "garbage",
  "rewrite",
  "costly",
  "edit",
];

const worlds = fc.record({
  files: fc.array(fc.constantFrom("a.js", "b.js", "c.js"), { minLength: 1, maxLength: 4 }),
  retries: fc.record({ mechanical: fc.nat(3), contract: fc.nat(2) }),
  hasTester: fc.boolean(),
  /** How each step goes, and which of the possible steps is taken. The list is used round and round. */
  luck: fc.array(
    fc.record({
      outcome: fc.oneof(fc.constant("fine"), fc.constant("fine"), fc.constantFrom(...MISHAPS)),
      pick: fc.nat(3),
    }),
    { minLength: 1, maxLength: 40, size: "max" },
  ),
});

class World {
  readonly facts: Facts;
  /** The changesets that passed, each with the signature in force at the time. */
  readonly checked = new Set<string>();
  readonly reviewed = new Set<string>();
  #clock = 0;
  #turn = 0;
  #edits = 0;

  constructor(private readonly given) {
    const tasks = given.files.map((file, index) => (
      {
        id: `t${index}`,
        footprint: [file],
        produces: [],
        consumes: [],
        satisfies: ["AC1"],
        forbidden: [],
        forbiddenCommands: [],
        testChanges: [],
        checks: {},
        block: "",
        keyLines: {},
      }
    ));
    const criteria = [{ id: "AC1", text: "It works", line: 1 }];
    this.facts = {
      id: "f",
      config: configSchema.parse({
        retries: given.retries,
        checks: { test: "true" },
        roles: given.hasTester ? {} : { tester: false },
      }),
      chain: {
        discovery: { criteria, missingSections: [], repeatedCriteria: [], openPoints: [], answers: [] },
        contextPack: "",
        plan: { text: "", tasks, proofs: [], checks: {}, problems: [] },
        contracts: {},
      },
      progress: startProgress({ track: "standard", auto_approve: true }, {
        tree: "base",
        detected: { checks: {} },
      }),
      signature: { plan: "0" },
    };
  }

  record(event): void {
    apply(this.facts.progress, { ...event, at: new Date(++this.#clock).toISOString() });
  }

  /** Takes steps until the feature is committed or parked, and shows each to `watch` first. */
  run(watch = (_step) => {}): void {
    for (let taken = 0; !this.facts.progress.closed && !this.facts.progress.parked; taken++) {
      assert.ok(taken < 500, "the feature neither commits nor parks");
      const { steps } = nextSteps(this.facts);
      steps.forEach(watch);
      const { outcome, pick } = this.given.luck[this.#turn++ % this.given.luck.length];
      this.#take(steps[pick % steps.length], outcome);
      // A person edits the plan now and then, but not for ever.
      if (outcome === "edit" && this.#edits < 3) this.facts.signature = { plan: String(++this.#edits) };
    }
  }

  evidenceFor(changeset: string): string {
    return `${changeset} under ${this.facts.signature.plan}`;
  }

  #take(step, outcome: string): void {
    const { progress, chain, signature } = this.facts;
    const { task, role } = step;
    const { attempts, work, checked } = taskProgress(progress, task);
    const changeset = checked?.passed ? checked.changeset : `${progress.accepted}${work?.tree ?? ""}`;
    const judge = (source, verdict, accepted?) =>
      this.record({ type: "judged", task, attempt: attempts + 1, source, changeset, verdict, accepted });
    if (isAgentStep(step)) {
      const call = String(this.#clock);
      const usage = {
        input: outcome === "costly" ? 40_000 : 1000,
        output: 0,
        cache_write: 0,
        cost_usd: 0.01,
      };
      this.record({ type: "call_started", call, role, task });
      this.record({ type: "call_ended", call, usage });
    }
    switch (step.kind) {
      case "park":
        return this.record({ type: "parked", park: step.park });
      case "schedule":
        return this.record({
          type: "scheduled",
          graph: buildTaskGraph(chain.plan.tasks, { plan_sha256: signature.plan, dependency_depth: 1 }),
        });
      case "auto_approve":
        return this.record({
          type: "approved",
          signature,
          tasks: {},
          checks: [],
          budget: 200_000,
          max_cost_usd: null,
        });
      case "version":
        this.record({ type: "milestone" });
        return this.record({ type: "versioned", tree: progress.accepted.replace(/v?$/, "v"), changes: [] });
      case "baseline":
        return this.record({ type: "checked", changeset: "base", passed: true, results: [], byproducts: [] });
      case "implement":
        this.record({
          type: "worked",
          task,
          tree: `+${this.#clock}`,
          denied: [],
          submitted: outcome !== "stray",
        });
        if (outcome !== "stray") return;
        this.record({ type: "strayed", task, files: ["x.js"] });
        return judge("footprint", failure("mechanical", []));
      case "check": {
        const passed = outcome !== "mechanical";
        this.record({ type: "checked", task, changeset, passed, results: [], byproducts: [] });
        return passed
          ? void this.checked.add(this.evidenceFor(changeset))
          : judge("checks", failure(outcome, []));
      }
      case "review": {
        if (outcome === "garbage") return this.record({ type: "reply_refused", role, task, problems: [] });
        if (MISHAPS.slice(0, 4).includes(outcome)) {
          const [kind, detail] = outcome === "repeat"
            ? ["mechanical", "the same"]
            : [outcome, `new ${this.#clock}`];
          return judge(
            "review",
            settle(failure(kind, [{ detail }]), failuresOf(progress, task).map((f) => f.verdict)),
          );
        }
        if (task === INTEGRATION) this.reviewed.add(this.evidenceFor(changeset));
        return judge("review", PASS, `${progress.accepted}${work?.tree ?? ""}`);
      }
      case "test":
        return this.record({ type: "tests_written", files: [], proofs: [], isolated: true, blind: true });
      case "skip_review":
        return judge(step.because, PASS, `${progress.accepted}${work?.tree ?? ""}`);
      case "commit":
        return this.record(
          outcome === "rewrite"
            ? { type: "rewritten", tree: `${progress.accepted}~`, by: "commit_hook", files: [] }
            : { type: "committed", commit: "c" },
        );
      default:
        assert.fail(`Unexpected step ${step.kind}`);
    }
  }
}

/** Runs each world, and requeues it after each of its first few parks. Both endings have to occur. */
async function inEveryWorld(watch: (world: World, step) => void, onRequeue = (_world, requeue) => requeue()) {
  const endings = new Set();
  await fc.assert(
    fc.property(worlds, (given) => {
      const world = new World(given);
      for (let round = 0; round < 4 && !world.facts.progress.closed; round++) {
        if (round > 0) onRequeue(world, () => world.record({ type: "resumed", answered: false }));
        world.run((step) => watch(world, step));
      }
      endings.add(world.facts.progress.closed?.type ?? "parked");
    }),
    { seed: 7, numRuns: 300 },
  );
  assert.deepEqual(endings, new Set(["committed", "parked"]));
}

Deno.test("nextSteps() ends in a commit, or in a question with a way forward", () =>
  inEveryWorld((_, { park }) => {
    if (park) assert.match(park.next, /agent-harness \w+ f/);
  }));

Deno.test("nextSteps() commits only a changeset that was checked and reviewed under the plan as it stands", () =>
  inEveryWorld((world, step) => {
    const { accepted } = world.facts.progress;
    assert.ok(commitGate(world.facts, `${accepted}?`));
    if (step.kind !== "commit") return;
    assert.ok(
      world.checked.has(world.evidenceFor(accepted)) && world.reviewed.has(world.evidenceFor(accepted)),
    );
    assert.equal(commitGate(world.facts, accepted), undefined);
  }));

Deno.test("nextSteps() never dispatches what dispatchGate() refuses, nor any agent past the budget", () =>
  inEveryWorld(({ facts }, step) => {
    if (step.kind === "implement") assert.equal(dispatchGate(facts, step.task, ""), undefined);
    if (isAgentStep(step)) assert.ok(!isOverBudget(facts));
  }));

Deno.test("nextSteps() never offers two tasks with the same file at once", () =>
  inEveryWorld(({ facts }) => {
    const files = nextSteps(facts).steps.map(({ task }) =>
      facts.chain.plan.tasks.find(({ id }) => id === task)?.footprint[0]
    );
    assert.equal(new Set(files).size, files.length);
  }));

Deno.test("a requeue keeps the spend and the finished work", () =>
  inEveryWorld(() => {}, ({ facts: { progress } }, requeue) => {
    const kept = () => [
      spendOf(progress),
      progress.accepted,
      [...progress.tasks.values()].map(({ done }) => done),
    ];
    const before = kept();
    requeue();
    assert.deepEqual(kept(), before);
  }));
