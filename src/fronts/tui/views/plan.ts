// What an approval signs, laid out for the person who signs it.
import { type Allowance, describeBudget, describeSpend, spendOf } from "../../../core/budget.ts";
import { describeProblem, type Problem } from "../../../core/chain.ts";
import type { EntryOf } from "../../../core/events.ts";
import { currentGraph, type Facts, plannedTasks, setupOf, signedChecks } from "../../../core/facts.ts";
import { taskProgress } from "../../../core/progress.ts";
import { describeProof, proofFor } from "../../../core/proofs.ts";
import { describeScope } from "../../../core/terms.ts";
import { oneLine } from "../../../core/text.ts";
import { signedParts } from "../../../core/documents/signature.ts";
import { compact, specialty } from "../../../views/text/format.ts";
import { accent, faint, type Line, section, stack, strong, styled, wrap } from "../../../views/text/lines.ts";
import { markdownLines } from "./documents.ts";
import { mark } from "./marks.ts";
import { graphRows } from "./schedule.ts";

export function problemLines(problems: Problem[], width: number): Line[] {
  return problems.flatMap((problem) =>
    wrap(styled("bad", describeProblem(problem)), width, [mark("failed"), " "])
  );
}

export function requestLines({ by, reason, loosens }: EntryOf<"amendment_requested">, width: number): Line[] {
  return [
    ...wrap(`${by} asks: ${reason}`, width, [mark("parked"), " "]),
    ...loosens.flatMap((change) => wrap(styled("warn", `Approving ${change}`), width, ["  "])),
    [],
  ];
}

export function termsLines(facts: Facts, budget: Allowance, width: number): Line[] {
  const field = (label: string, texts: string[]): Line[] =>
    texts.flatMap((text, index) => wrap(text, width, [faint((index === 0 ? label : "").padEnd(8))]));
  const spend = spendOf(facts.progress);
  const factor = facts.calibration ?? 1;
  const notes = [
    ...spend.tokens > 0 ? [`${describeSpend(spend)} spent so far`] : [],
    ...factor === 1 ? [] : [`forecast ×${factor} from past tasks`],
  ];
  const setup = setupOf(facts);
  const design = facts.chain.architecture?.recommendation;
  return [
    ...field("Design", design ? [oneLine(design, 200)] : []),
    ...field("Budget", [describeBudget(budget, spend) + (notes.length > 0 ? ` (${notes.join("; ")})` : "")]),
    ...field("Checks", signedChecks(facts).map(({ name, command }) => `${name}: ${command}`)),
    ...field("Set-up", setup ? [setup.command] : []),
    ...field("Allowed", signedParts(facts).permissions.split("\n").filter(Boolean)),
  ];
}

export function scheduleLines(facts: Facts, width: number): Line[] {
  const tasks = new Map(plannedTasks(facts).map((task) => [task.id, task]));
  const graph = currentGraph(facts) ?? { order: [...tasks.keys()], edges: [] };
  const lines = graphRows(graph).flatMap(({ id, node, below }) => {
    const task = tasks.get(id);
    const lanes = (text: string): Line => [accent(`${text.slice(0, width / 3)} `)];
    const detail = (label: string, text: string): Line[] =>
      wrap(text, width, [...lanes(below), faint(label.padEnd(7))], [...lanes(below), " ".repeat(7)]);
    const about = [
      specialty(task?.agent ?? null),
      task?.estimate && `about ${compact(task.estimate)} tokens`,
      task?.satisfies.join(" "),
    ];
    return [
      [
        ...lanes(node),
        strong(id),
        faint(`  ${about.filter(Boolean).join(" · ")}`),
        styled("good", taskProgress(facts.progress, id).done ? "  ✓ done, and kept" : ""),
      ],
      ...detail("writes", task ? describeScope(task) : ""),
      ...graph.edges.filter(({ to }) => to === id).flatMap(({ from, reason }) =>
        detail("after", `${from} (${reason})`)
      ),
    ];
  });
  return section("Tasks, in order", lines);
}

export function coverageLines(facts: Facts, width: number): Line[] {
  const lines = (facts.chain.discovery?.criteria ?? []).flatMap(({ id, text }) => {
    const tasks = plannedTasks(facts).filter(({ satisfies }) => satisfies.includes(id)).map((task) =>
      task.id
    );
    const lead = [mark(tasks.length > 0 ? "done" : "failed"), strong(` ${id} `)];
    const cover = tasks.length > 0 ? faint(`by ${tasks.join(", ")}`) : styled("bad", "by no task");
    const indent = [" ".repeat(id.length + 3)];
    const proof = faint(describeProof(proofFor(facts, id)));
    return [...wrap(text, width, lead), ...wrap(cover, width, indent), ...wrap(proof, width, indent)];
  });
  return section("Criteria", lines);
}

export function contractLines({ chain }: Facts, width: number): Line[] {
  return stack(
    ...Object.entries(chain.contracts).map(([name, text]) => [[accent(name)], ...markdownLines(text, width)]),
  );
}
