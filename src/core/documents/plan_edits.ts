// Changes to plan.md that the harness makes on request. Whatever they do not name keeps its bytes.
import type { Plan, Task } from "../chain.ts";
import { fenced, outline } from "./markdown.ts";
import { parsePlan } from "./plan.ts";
import { checkFences } from "./plan_terms.ts";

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
  return withBlocks(plan, [checksBlock(checks)], (task) => task === undefined);
}

/** Replaces all checks with those of `earlier`. A task's are kept even if it is gone, which is then a problem. */
export function withChecksOf(plan: Plan, earlier: Plan | undefined): Plan {
  const ofTasks = (earlier?.tasks ?? []).map(({ id, checks }) => checksBlock(checks, id));
  return withBlocks(plan, [checksBlock(earlier?.checks ?? {}), ...ofTasks], () => true);
}

/** Empty if there are no checks. */
export function checksBlock(checks: Record<string, string>, task = ""): string {
  const listed = Object.entries(checks).map(([name, command]) => `${name}: ${command}`).join("\n");
  return listed && fenced(listed, `checks ${task}`.trim());
}

function withBlocks(plan: Plan, blocks: string[], isReplaced: (task: string | undefined) => boolean): Plan {
  const document = outline(plan.text);
  const old = [...checkFences(document)].flatMap(([task, fences]) => isReplaced(task) ? fences : [])
    .sort((a, b) => b.start - a.start);
  const text = blocks.filter(Boolean).join("\n\n");
  if (!old[0]) return text ? parsePlan(`${plan.text.trimEnd()}\n\n# Checks\n\n${text}\n`) : plan;
  for (const fence of old) {
    document.lines.splice(fence.start, fence.end - fence.start, ...text && fence === old[0] ? [text] : []);
  }
  return parsePlan(document.lines.join("\n"));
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

export function quoted(value: string): string {
  if (/^[\w.*/@-]+$/.test(value) && !/^(-|none|null|n\/a)$/i.test(value)) return value;
  const quote = ['"', "'", "`"].find((mark) => !value.includes(mark)) ?? '"';
  return quote + value + quote;
}
