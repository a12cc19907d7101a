import assert from "node:assert/strict";
import { parseDiscovery } from "./documents/discovery.ts";
import { parsePlan } from "./documents/plan.ts";
import { type Chain, describeProblem } from "./chain.ts";
import { configSchema } from "./config.ts";
import { chainProblems, isForceable, overBudget } from "./requirements.ts";

const DEFAULTS = configSchema.parse({});
const DISCOVERY = "## Intent\n## Edge cases\n## Non-functionals\n## Acceptance criteria\n- AC1: one\n";

/** Each task takes seven lines, of which the id is the second. */
function chain(tasks: [id: string, produces?: string, consumes?: string][], discovery = DISCOVERY): Chain {
  const blocks = tasks.map(([id, produces = "", consumes = ""]) =>
    `~~~task\nid: ${id}\nfootprint: a.js\nproduces: [${produces}]\nconsumes: [${consumes}]\nsatisfies: AC1\n~~~\n`
  );
  return {
    discovery: parseDiscovery(discovery),
    contextPack: "",
    plan: parsePlan(blocks.join("")),
    contracts: {},
  };
}

function problems(given: Chain, config = {}): string[] {
  return chainProblems(given, configSchema.parse(config)).map((problem) => describeProblem(problem));
}

Deno.test("a sound chain has no problems", () => {
  assert.deepEqual(problems(chain([["a", "", "api"], ["b", "api"]])), []);
});

Deno.test("missing documents are named, and only the plan cannot be forced", () => {
  const found = chainProblems({ contracts: {} }, DEFAULTS).map((
    problem,
  ) => [problem.file, isForceable(problem)]);
  assert.deepEqual(found, [["discovery.md", true], ["context-pack.md", true], ["plan.md", false]]);
});

Deno.test("a plan that cannot run is refused with the line", () => {
  assert.deepEqual(problems(chain([])), ["plan.md: The plan has no ```task block [plan]"]);
  assert.deepEqual(problems(chain([["a"], ["A"]])), [
    'plan.md:9: Task "A" has the same id as the task at line 1 [plan]',
  ]);
  assert.deepEqual(problems(chain([["a", "", "api"]])), [
    'plan.md:5: Task "a" consumes "api", which no task produces [plan]',
  ]);
  assert.deepEqual(problems(chain([["a", "x", "y"], ["b", "y", "x"]])), [
    'plan.md:5: Task "a" is in a contract cycle: a needs b needs a [plan]',
  ]);
});

Deno.test("criteria and tasks must match both ways, unless coverage is off", () => {
  const given = chain([["a"]], DISCOVERY.replace("AC1", "AC01"));
  assert.deepEqual(problems(given), [
    "discovery.md:5: No task satisfies AC01 [R4]",
    'plan.md:6: Task "a" satisfies AC1, which discovery.md does not define [R4]',
  ]);
  assert.deepEqual(problems(given, { requirements: { require_coverage: false } }), []);
});

Deno.test("discovery must be settled and complete", () => {
  const given = chain([["a"]], `${DISCOVERY.replace("## Intent", "Limit: TBD")}- AC1: again\n`);
  assert.match(
    problems(given, { requirements: { min_acceptance_criteria: 2 } }).join("\n"),
    /:1: Still open: Limit: TBD .*backticks.*\[R1\]\n.*"intent".*\n.*:6: AC1 is defined twice.*\n.*Found 1 .* need 2.*$/,
  );
});

Deno.test("size budgets hold to the token, and zero turns one off", () => {
  assert.equal(overBudget("x".repeat(8003), "context_pack", DEFAULTS), undefined);
  const given = { ...chain([["a"]]), contextPack: "x".repeat(8004) };
  assert.match(problems(given).join(), /^context-pack.md: .* 2001 tokens/);
  assert.match(
    problems(given, { budgets: { context_pack: 0, task_entry: 5 } }).join(),
    /^plan.md:2: .*task_entry/,
  );
});
