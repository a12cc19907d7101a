// Changes to plan.md that the harness makes on request. Whatever they do not name keeps its bytes.
import type { Plan, Task } from "../core/chain.ts";
import { fenced, outline } from "./markdown.ts";
import { parsePlan } from "./plan.ts";
import { CHECKS_FENCE } from "./plan_terms.ts";

export type ListKey = "footprint" | "forbidden" | "forbidden_commands" | "test_changes";

/** Sets lists in a task's block. An empty list removes its key. */
export function withLists(plan: Plan, id: string, lists: Partial<Record<ListKey, readonly string[]>>): Plan {
  return Object.entries(lists).reduce((plan, [key, values]) => {
    const task = plan.tasks.find((task) => task.id === id);
    return task ? parsePlan(withList(plan.text, task, key, values)) : plan;
  }, plan);
}

/** Replaces the plan's own checks. */
export function withChecks(plan: Plan, checks: Record<string, string>): Plan {
  const { lines, fences } = outline(plan.text);
  const old = fences.filter(({ info }) => CHECKS_FENCE.test(info));
  const listed = Object.entries(checks).map(([name, command]) => `${name}: ${command}`).join("\n");
  const block = listed ? [fenced(listed, "checks")] : [];
  if (!old[0]) return listed ? parsePlan(`${plan.text.trimEnd()}\n\n# Checks\n\n${block[0]}\n`) : plan;
  for (const fence of old.toReversed()) {
    lines.splice(fence.start, fence.end - fence.start, ...fence === old[0] ? block : []);
  }
  return parsePlan(lines.join("\n"));
}

function withList(text: string, task: Task, key: string, values: readonly string[]): string {
  const lines = text.split("\n");
  const blockEnd = task.line + task.block.split("\n").length;
  const start = (task.keyLines[key] ?? blockEnd + 1) - 1;
  const nextKey = lines.findIndex((line, index) => index > start && /^\s*[a-z][\w -]*:(?![\\/])/i.test(line));
  const end = nextKey < 0 ? blockEnd : Math.min(nextKey, blockEnd);
  const indent = /^\s*/.exec(lines[task.line - 1] ?? "")?.[0] ?? "";
  const field = values.length > 0 ? [`${key}:`, ...values.map((value) => `  - ${quoted(value)}`)] : [];
  lines.splice(start, end - start, ...field.map((line) => indent + line));
  return lines.join("\n");
}

function quoted(value: string): string {
  if (/^[\w.*/@-]+$/.test(value) && !/^(-|none|null|n\/a)$/i.test(value)) return value;
  const quote = ['"', "'", "`"].find((mark) => !value.includes(mark)) ?? '"';
  return quote + value + quote;
}
