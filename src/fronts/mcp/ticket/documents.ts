// Turns the free text that the ticket tools take into the pipeline's documents. What is missing is asked for.
import { parseArchitecture } from "../../../core/documents/architecture.ts";
import { parseDiscovery } from "../../../core/documents/discovery.ts";
import { fenced, outline, textOf } from "../../../core/documents/markdown.ts";
import { parsePlan } from "../../../core/documents/plan.ts";
import { quoted } from "../../../core/documents/plan_edits.ts";
import { type Parsed, planIn, verdictIn } from "../../../core/documents/replies.ts";
import type { Criterion } from "../../../core/chain.ts";
import type { Config } from "../../../core/config.ts";
import { architectureProblems, discoveryProblems, planProblems } from "../../../core/requirements.ts";
import { normalizeText, oneLine } from "../../../core/text.ts";
import type { Verdict } from "../../../core/verdict.ts";

const STATED_VERDICT = /^[ \t*_#>-]*verdict[\s*_:]+(pass|fail)(?:ed)?\b(?![ \t]*(?:\/|or\b))/gim;
const FOOTPRINT_TITLE = /^[\W\d]*(?:footprint\b|files(?: to (?:change|touch|modify))?\W*$)/i;
/** The path that opens a list item, in backticks or bare. */
const LISTED_PATH = /^\s*(?:[-*+]|\d+[.)])\s+(?:`([^`\n]+)`|([^\s:,]+))/gm;
const BARE_JSON = /^(?:```\w*\s*)?\{.*\}(?:\s*```)?$/s;
const FINDING_LENGTH = 1500;
/** The characters of a verdict that are not its finding. */
const VERDICT_OVERHEAD = 250;

/** The requirements, which for a ticket are its request and the criteria in its architecture. */
export function discoveryFor(
  request: string,
  architecture: string,
  earlier: readonly Criterion[],
  config: Config,
): Parsed<string> {
  const { criteria: own } = parseDiscovery(architecture);
  const criteria = (own.length > 0 ? own : earlier).map(({ id, text }) => `- ${id}: ${text}`);
  const discovery = [
    "# Discovery",
    // Fenced, so that a word of the request is neither a heading nor an open point.
    `## Intent\n\n${fenced(request)}`,
    "## Edge cases and non-functional requirements\n\nSee the problem and the risks in architecture.md.",
    `## Acceptance criteria\n\n${criteria.join("\n")}\n`,
  ].join("\n\n");
  const problems = [
    ...architectureProblems(parseArchitecture(architecture), config),
    ...discoveryProblems(parseDiscovery(discovery), config),
  ].map(({ rule, message }) => rule === "R2" ? `${message}, under "## Acceptance Criteria"` : message);
  return problems.length > 0 ? { problems } : { value: discovery };
}

/** A plan that has a task block stands as it is. Any other becomes one task that satisfies every criterion. */
export function planFor(
  text: string,
  footprint: string[],
  criteria: readonly Criterion[],
  config: Config,
): Parsed<string> {
  const { tasks, problems } = parsePlan(text);
  const plan = tasks.length + problems.length > 0 ? { value: text } : withTask(text, footprint, criteria);
  if (plan.problems) return plan;
  const parts = planIn(plan.value);
  const faults = parts.problems ??
    planProblems(parsePlan(parts.value.plan), config).map(({ message }) => message);
  return faults.length > 0 ? { problems: faults } : plan;
}

function withTask(text: string, footprint: string[], criteria: readonly Criterion[]): Parsed<string> {
  const paths = footprint.length > 0 ? footprint : footprintIn(text);
  if (paths.length === 0) {
    return { problems: ["The plan has no footprint: list the files, folders or globs that it may change"] };
  }
  const block = [
    "id: ticket",
    "footprint:",
    ...paths.map((path) => `  - ${quoted(oneLine(path, Infinity))}`),
    `satisfies: [${criteria.map(({ id }) => id).join(", ")}]`,
  ];
  const plan = normalizeText(text).trim();
  return {
    value: `${plan.startsWith("# ") ? "" : "# Plan\n\n"}${plan}\n\n${fenced(block.join("\n"), "task")}\n`,
  };
}

function footprintIn(plan: string): string[] {
  const document = outline(plan);
  return document.sections.filter(({ title }) => FOOTPRINT_TITLE.test(title)).flatMap((section) =>
    [...textOf(document, section).matchAll(LISTED_PATH)].flatMap(([, code, word]) => code ?? word ?? [])
  );
}

export interface Review {
  role: "reviewer" | "security";
  text: string;
  stated?: Verdict["status"];
}

/** A verdict is never guessed from the tone of a review. Prose becomes its one finding, cut to fit. */
export function verdictFor({ role, text, stated }: Review, { budgets }: Config): Parsed<Verdict> {
  const written = verdictIn(text);
  const statuses = new Set([
    ...stated ? [stated] : [],
    ...written.problems ? [] : [written.value.status],
    ...[...text.matchAll(STATED_VERDICT)].map(([, status]) => status?.toLowerCase()),
  ]);
  if (statuses.size > 1) return { problems: ["The review says both pass and fail: give one verdict"] };
  if (!written.problems || /"status"\s*:\s*"(?:pass|fail)"/i.test(text)) return written;
  if (statuses.size === 0) return { problems: ['The review has no verdict: give verdict "pass" or "fail"'] };
  // Half of what the budget allows, since JSON may escape every character.
  const room = budgets.review_findings > 0 ? (budgets.review_findings * 4 - VERDICT_OVERHEAD) / 2 : Infinity;
  const fails = statuses.has("fail");
  const detail = oneLine(text, Math.max(1, Math.min(FINDING_LENGTH, room)));
  return {
    value: {
      status: fails ? "fail" : "pass",
      failure_class: !fails ? null : role === "security" ? "security" : "mechanical",
      repeat_finding: false,
      findings: [{ id: "F1", severity: fails ? "error" : "warn", file: null, detail }],
    },
  };
}

/** Whether the verdict lacks some of the review: prose that was cut, or that stood around the JSON. */
export function omitsProse({ findings }: Verdict, text: string): boolean {
  return !BARE_JSON.test(text) && findings[0]?.detail !== oneLine(text, Infinity);
}
