// The scorecard of a change, and whether it passes.
import { dirname, join, resolve } from "node:path";
import { messageOf } from "../../core/error.ts";
import type { Repository } from "../../exec/git/repository.ts";
import type { Graph } from "../graph/graph.ts";
import { qualifiedName } from "../graph/outline.ts";
import { VERSION } from "../../exec/system/self.ts";
import { type Change, openChange } from "./change.ts";
import { checkChange, type CheckOptions, firstFew, noRules } from "./check.ts";
import { METRICS, type Metrics, parseConditions } from "./conditions.ts";
import { type Duplicate, findDuplicates, type Place } from "./duplication.ts";
import { measureFile } from "./measures.ts";
import { type Limit, loadRules } from "./rules_file.ts";
import { describeViolation, type Violation } from "./violations.ts";

export interface ScoreOptions extends CheckOptions {
  /** Conditions separated by commas. The change fails if any holds. */
  failOn?: string;
  /** For the log alone: who asks, whether a failure will block, and in which client session. */
  source?: string;
  blocking?: boolean;
  sessionId?: string;
}

export interface Scorecard {
  against: string;
  fail_on: string | null;
  metrics: Metrics;
  failed_conditions: string[];
  outcome: "pass" | "fail";
  rules_file: string | null;
  violations: Violation[];
  duplicates: Duplicate[];
  warnings: string[];
}

/** Also appends a line to the file that HARNESS_GATE_LOG names. */
export async function scoreChange(repository: Repository, options: ScoreOptions = {}): Promise<Scorecard> {
  const { dir = repository.root, against = "HEAD", failOn, rulesFile } = options;
  const conditions = parseConditions(failOn ?? "");
  const rules = loadRules(dir, rulesFile);
  const change = await openChange(repository, against, options);
  const { rules_file, violations, warnings } = rules ? checkChange(rules, change, against) : noRules(against);
  const duplicates = await findDuplicates(change);
  const metrics = {
    check_violations: violations.length,
    new_duplication: duplicates.length,
    ...sizeOf(change),
  };
  const failed = conditions.filter(({ holds }) => holds(metrics)).map(({ text }) => text);
  const verdict = {
    against,
    fail_on: failOn ?? null,
    metrics,
    failed_conditions: failed,
    outcome: failed.length > 0 ? "fail" as const : "pass" as const,
  };
  warnings.push(...logEvaluation(repository, verdict, options));
  return { ...verdict, rules_file, violations, duplicates, warnings };
}

export function renderScorecard(card: Scorecard): string {
  const span = ({ file, line, end_line }: Place): string => `${file}:${line}-${end_line}`;
  const signed = (name: string, value: number): string =>
    `${name.endsWith("_delta") && value > 0 ? "+" : ""}${value}`;
  return [
    `Scorecard against ${card.against}${card.rules_file ? "" : " (no rules file)"}`,
    ...METRICS.map((name) => `  ${name.padEnd(18)}${signed(name, card.metrics[name])}`),
    ...firstFew(card.violations.map(describeViolation)),
    ...firstFew(card.duplicates.map((each) => `${span(each)}: duplicates ${span(each.also)}`)),
    ...card.fail_on
      ? [card.outcome === "pass" ? "Passed" : `Failed: ${card.failed_conditions.join(", ")}`]
      : [],
  ].join("\n");
}

function sizeOf(
  { before, after, paths, formerPath }: Change,
): Omit<Metrics, "check_violations" | "new_duplication"> {
  const filesIn = (graph: Graph) => paths.flatMap((path) => graph.files.get(path) ?? []);
  const total = (graph: Graph, metric: Limit["metric"]): number =>
    filesIn(graph).reduce((sum, file) => sum + measureFile(graph, file, metric), 0);
  const delta = (metric: Limit["metric"]): number => total(after, metric) - total(before, metric);
  const symbolsIn = (graph: Graph, pathOf = (path: string) => path): Set<string> =>
    new Set(
      filesIn(graph).flatMap((file) =>
        file.definitions.map((it) => `${pathOf(file.path)} ${qualifiedName(it)}`)
      ),
    );
  const [then, now] = [symbolsIn(before), symbolsIn(after, formerPath)];
  return {
    files_changed: paths.length - paths.filter((path) => formerPath(path) !== path).length,
    lines_delta: delta("lines"),
    symbols_added: now.difference(then).size,
    symbols_removed: then.difference(now).size,
    fan_out_delta: delta("fan_out"),
    complexity_delta: delta("complexity"),
  };
}

/** Returns a warning if the log cannot be written, which must not change the verdict. */
function logEvaluation({ root, stateDir }: Repository, verdict: object, options: ScoreOptions): string[] {
  const setting = Deno.env.get("HARNESS_GATE_LOG") ?? "";
  if (/^(|0|false)$/i.test(setting)) return [];
  const path = /^(1|true)$/i.test(setting) ? join(stateDir, "gate-log.jsonl") : resolve(root, setting);
  const entry = {
    schema_version: 1,
    ts: new Date().toISOString(),
    harness_version: VERSION,
    source: options.source ?? "score",
    ...verdict,
    blocking: options.blocking ?? Deno.env.get("HARNESS_GATE_BLOCKING") === "1",
    session_id: options.sessionId ?? null,
  };
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, `${JSON.stringify(entry)}\n`, { append: true });
    return [];
  } catch (error) {
    return [`Cannot write the gate log ${path}: ${messageOf(error)}`];
  }
}
