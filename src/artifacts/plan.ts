// Reads the task blocks of plan.md. They look like YAML but are not: `*.js` and `app/[id]` need no quotes.
import { DRAFTS, INTEGRATION, type Plan, type Problem, type Task } from "../core/chain.ts";
import { normalizeEntry } from "../core/footprint.ts";
import { oneLine } from "../core/text.ts";
import { criterionIds } from "./discovery.ts";
import { type Fence, fenced, type Outline, outline, textOf } from "./markdown.ts";

export const MAX_TASKS = 500;
const TASK_ID = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;

interface Value {
  text: string;
  line: number;
}
type Fields = Map<string, { line: number; values: Value[] }>;
type Complain = (line: number, message: string) => void;

export function parsePlan(text: string): Plan {
  const document = outline(text);
  const problems: Problem[] = [];
  const complain: Complain = (line, message) =>
    problems.push({ rule: "plan", file: DRAFTS.planner, line, message });
  const fences = document.fences.filter(({ info }) => /^task\b/i.test(info));
  const excess = fences[MAX_TASKS];
  if (excess) complain(excess.start + 1, `A plan holds at most ${MAX_TASKS} tasks: split the feature`);
  const tasks = excess ? [] : fences.flatMap((fence) => {
    const task = readTask(fence, complain);
    return task ? [{ ...task, entry: entryOf(document, fence, fences) }] : [];
  });
  return { text: document.lines.join("\n"), tasks, problems };
}

function readTask(fence: Fence, complain: Complain): Omit<Task, "entry"> | undefined {
  const line = fence.start + 1;
  const fields = readFields(fence, complain);
  const values = (key: string): Value[] => fields.get(key)?.values ?? [];
  const texts = (key: string): string[] => [...new Set(values(key).map(({ text }) => text))];
  const id = texts("id").join(", ");
  if (!TASK_ID.test(id) || id.toLowerCase() === INTEGRATION) {
    const rule = `up to 64 letters, digits, dots and dashes, and not "${INTEGRATION}"`;
    complain(
      fields.get("id")?.line ?? line,
      id ? `"${oneLine(id)}" is no task id: use ${rule}` : "The task has no id",
    );
    return undefined;
  }
  if (values("footprint").length === 0) {
    complain(
      fields.get("footprint")?.line ?? line,
      `Task "${id}" has an empty footprint: list what it may change`,
    );
  }
  const footprint = values("footprint").flatMap(({ text, line }) => {
    const entry = normalizeEntry(text);
    if (!entry) complain(line, `Task "${id}" names "${text}", which is outside the repository's files`);
    return entry ?? [];
  });
  const [, digits, thousands] = /^~?([\d,_]+)\s*(k)?/i.exec(texts("est_tokens").join("")) ?? [];
  return {
    id,
    agent: texts("agent")[0] ?? null,
    footprint: [...new Set(footprint)],
    produces: texts("produces"),
    consumes: texts("consumes"),
    satisfies: [...new Set(texts("satisfies").flatMap(criterionIds))],
    estimate: Number(digits?.replace(/\D/g, "")) * (thousands ? 1000 : 1) || undefined,
    block: fence.content.trimEnd(),
    line,
    keyLines: Object.fromEntries([...fields].map(([key, field]) => [key, field.line])),
  };
}

function readFields(fence: Fence, complain: Complain): Fields {
  const fields: Fields = new Map();
  let values: Value[] = [];
  let openList = false;
  fence.content.split("\n").forEach((source, offset) => {
    const line = fence.start + offset + 2;
    const text = withoutComment(source).trim();
    const [, key, rest = text] = /^([a-z_]+)\s*:(?![\\/])\s*(.*)$/i.exec(text) ?? [];
    if (key) {
      if (fields.has(key.toLowerCase())) {
        complain(line, `"${key}" is given twice: each task needs its own block`);
      }
      values = [];
      fields.set(key.toLowerCase(), { line, values });
      openList = rest.startsWith("[") && (!rest.includes("]") || /[\],]$/.test(rest));
    }
    const bullet = key ? undefined : /^[-*+]\s+(.*)$/.exec(text)?.[1];
    const list = openList ? (key ? rest.slice(1) : rest) : undefined;
    if (list !== undefined && list.split("]").length > list.split("[").length) openList = false;
    const items = bullet === undefined
      ? splitList(list !== undefined && !openList ? list.replace(/\],?$/, "") : list ?? rest)
      : [bullet];
    values.push(...items.map(unquote).filter(isValue).map((text) => ({ text, line })));
  });
  return fields;
}

/** Splits at commas, but not at those in quotes or in a glob's braces. */
function splitList(text: string): string[] {
  return text.match(/(?:"[^"]*"|'[^']*'|\{[^{}]*\}|[^,])+/g) ?? [];
}

function withoutComment(line: string): string {
  return line.replace(/("[^"]*"|'[^']*')|(?:^|\s)#.*$/g, "$1");
}

function unquote(text: string): string {
  return text.trim().replace(/^(["'`])(.*)\1$/, "$2");
}

function isValue(text: string): boolean {
  return !/^(|-|none|null)$/i.test(text);
}

/** The block's whole section if it has one to itself, and otherwise the block and the prose that leads to it. */
function entryOf(document: Outline, fence: Fence, fences: Fence[]): string {
  const own = document.sections.find(({ start, end, level }) =>
    start < fence.start && fence.end <= end && (level > 1 || fences.length === 1) &&
    fences.every((other) => other === fence || other.start < start || other.start >= end)
  );
  if (own) return textOf(document, own);
  const heading = document.sections.findLast(({ start }) => start < fence.start)?.start ?? 0;
  const start = Math.max(heading, fences[fences.indexOf(fence) - 1]?.end ?? 0);
  return `${textOf(document, { start, end: fence.start })}\n\n${fenced(fence.content, "task")}`.trim();
}
