// The requirements gate: is the intent clear (R1), structured (R2), in order (R3) and covered (R4)?
import {
  type Architecture,
  type Chain,
  type Discovery,
  DRAFTS,
  type Plan,
  type Problem,
  type Task,
} from "./chain.ts";
import type { Config } from "./config.ts";
import type { Facts } from "./facts.ts";
import { proofCoverageProblems } from "./proofs.ts";
import { orderByContracts } from "./schedule.ts";
import { countTokens, oneLine } from "./text.ts";
import { isPolicyFile } from "./write_gates.ts";

const LITERAL_HINT =
  " (a word such as TBD or TODO marks an open point; put it in backticks if it is meant literally)";

/** Everything that stands between this chain and its approval. */
export function chainProblems(chain: Chain, config: Config): Problem[] {
  const { discovery, contextPack, plan } = chain;
  return [
    ...discovery ? discoveryProblems(discovery, config) : [missing("R1", DRAFTS.interviewer)],
    ...contextPack === undefined && !discovery?.isSmall ? [missing("R3", DRAFTS.researcher)] : [],
    ...contextProblems(contextPack ?? "", config),
    ...plan ? planProblems(plan, config) : [missing("plan", DRAFTS.planner)],
    ...plan?.tasks.length && discovery ? coverageProblems(discovery, plan, config) : [],
  ];
}

/** The same for a feature on any track. A quick task has a plan and no other document. */
export function problemsOf({ chain, config, progress }: Facts): Problem[] {
  if (progress.opened.track === "strict") {
    return [...chainProblems(chain, config), ...architectureProblems(chain.architecture, config)];
  }
  if (progress.opened.track !== "quick") return chainProblems(chain, config);
  return chain.plan ? planProblems(chain.plan, config) : [missing("plan", DRAFTS.planner)];
}

export function isForceable({ rule }: Problem): boolean {
  return rule.startsWith("R");
}

export function discoveryProblems(discovery: Discovery, config: Config): Problem[] {
  const file = DRAFTS.interviewer;
  const open = discovery.openPoints.map(({ line, text, asked }): Problem => (
    { rule: "R1", file, line, message: `Still open: ${oneLine(text, 400)}${asked ? "" : LITERAL_HINT}` }
  ));
  return [...open, ...structureProblems(discovery, config)];
}

export function structureProblems(discovery: Discovery, config: Config): Problem[] {
  const problem = (message: string, line?: number): Problem => (
    { rule: "R2", file: DRAFTS.interviewer, line, message }
  );
  const [found, least] = [discovery.criteria.length, config.requirements.min_acceptance_criteria];
  return [
    ...discovery.missingSections.map((name) => problem(`No heading names "${name}": add "## ${name}"`)),
    ...discovery.repeatedCriteria.map(({ id, line }) => problem(`${id} is defined twice`, line)),
    ...found < least
      ? [
        problem(
          `Found ${found} acceptance criteria, need ${least}: write each as "- AC1: <what must be true>"`,
        ),
      ]
      : [],
  ];
}

export function contextProblems(contextPack: string, config: Config): Problem[] {
  const excess = overBudget(contextPack, "context_pack", config);
  return excess ? [{ rule: "size", file: DRAFTS.researcher, message: `The context pack ${excess}` }] : [];
}

export function architectureProblems(architecture: Architecture | undefined, config: Config): Problem[] {
  const file = DRAFTS.architect;
  if (!architecture) return [missing("architecture", file)];
  const { text, alternatives: { length: found }, recommendation } = architecture;
  const excess = overBudget(text, "architecture", config);
  const messages = [
    found < 2 &&
    `Found ${found} weighed alternatives, need 2: under "## Alternatives", give each a "### <name>" with what it gains and costs`,
    !recommendation && 'It recommends none of them: say which and why under "## Recommendation"',
    excess && `The architecture ${excess}`,
  ];
  return messages.flatMap((message) => message ? [{ rule: "architecture", file, message }] : []);
}

/** Completes "The x …" if the text is past its size budget. A budget of 0 or less is off. */
export function overBudget(
  text: string,
  budget: keyof Config["budgets"],
  config: Config,
): string | undefined {
  const [tokens, limit] = [countTokens(text), config.budgets[budget]];
  if (limit <= 0 || tokens <= limit) return undefined;
  return `is ${tokens} tokens, over budgets.${budget} of ${limit} (about ${limit * 4} characters)`;
}

/** What makes a plan impossible to run. */
export function planProblems(plan: Plan, config: Config): Problem[] {
  const { tasks } = plan;
  const problems = [...plan.problems];
  if (tasks.length === 0 && problems.length === 0) {
    return [{ rule: "plan", file: DRAFTS.planner, message: "The plan has no ```task block" }];
  }
  const produced = new Set(tasks.flatMap((task) => task.produces));
  const firstById = new Map(tasks.toReversed().map((task) => [task.id.toLowerCase(), task]));
  for (const task of tasks) {
    const first = firstById.get(task.id.toLowerCase());
    if (first !== task) {
      problems.push(at(task, "id", "plan", `has the same id as the task at line ${first?.line}`));
    }
    for (const name of task.consumes.filter((name) => !produced.has(name))) {
      problems.push(at(task, "consumes", "plan", `consumes "${name}", which no task produces`));
    }
    for (const path of task.footprint.filter(isPolicyFile)) {
      problems.push(
        at(task, "footprint", "plan", `names ${path}, which sets the gates and is a person's to change`),
      );
    }
    const excess = overBudget(task.block, "task_entry", config);
    if (excess) problems.push(at(task, "id", "size", `${excess}: split it, or name folders`));
  }
  const { cycle } = orderByContracts(tasks);
  if (cycle?.[0]) {
    const path = [...cycle, cycle[0]].map((task) => task.id).join(" needs ");
    problems.push(at(cycle[0], "consumes", "plan", `is in a contract cycle: ${path}`));
  }
  return problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

export function coverageProblems(discovery: Discovery, plan: Plan, config: Config): Problem[] {
  if (!config.requirements.require_coverage) return [];
  const asked = new Set(discovery.criteria.map(({ id }) => id));
  const planned = new Set(plan.tasks.flatMap((task) => task.satisfies));
  const dropped = discovery.criteria.filter(({ id }) => !planned.has(id)).map(({ id, line }): Problem => (
    { rule: "R4", file: DRAFTS.interviewer, line, message: `No task satisfies ${id}` }
  ));
  const invented = plan.tasks.flatMap((task) =>
    task.satisfies.filter((id) => !asked.has(id))
      .map((id) =>
        at(task, "satisfies", "R4", `satisfies ${id}, which ${DRAFTS.interviewer} does not define`)
      )
  );
  return [...dropped, ...invented, ...proofCoverageProblems(discovery, plan)];
}

function at(task: Task, key: string, rule: Problem["rule"], message: string): Problem {
  return {
    rule,
    file: DRAFTS.planner,
    line: task.keyLines[key] ?? task.line,
    message: `Task "${task.id}" ${message}`,
  };
}

function missing(rule: Problem["rule"], file: string): Problem {
  return { rule, file, message: "The file does not exist yet" };
}
