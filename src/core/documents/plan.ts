// Reads the tasks of plan.md.
import { DRAFTS, INTEGRATION, type Plan, type Problem, type Task } from "../chain.ts";
import { normalizeEntry } from "../footprint.ts";
import { MAX_PATH_LENGTH } from "../limits.ts";
import { oneLine } from "../text.ts";
import { criterionIds } from "./discovery.ts";
import {
  type Fence,
  fenced,
  type Outline,
  outline,
  type Section,
  swallowsFence,
  textOf,
  within,
} from "./markdown.ts";
import { checkFences, readChecks, readProofs } from "./plan_terms.ts";
import { type Complain, isValue, readFields, type Value } from "./task_block.ts";

export const MAX_TASKS = 500;
const KEYS = ("id agent footprint produces consumes satisfies est_tokens " +
  "forbidden forbidden_commands test_changes model reviewer_model").split(" ");
/** As the value of `test_changes`, this bans every change to a test file. */
export const NO_TEST_CHANGES = "forbidden";
const TASK_ID = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;

export function parsePlan(text: string): Plan {
  const document = outline(text);
  const problems: Problem[] = [];
  const complain: Complain = (line, message) =>
    problems.push({ rule: "plan", file: DRAFTS.planner, line, message });
  const fences = document.fences.filter(({ info }) => /^task(?![\w.-])/i.test(info));
  const hidden = hiddenTaskLine(document);
  if (hidden) {
    complain(hidden, "This task is inside another block: close the fence above it, or add a blank line");
  }
  const excess = fences[MAX_TASKS];
  if (excess) complain(excess.start + 1, `A plan holds at most ${MAX_TASKS} tasks: split the feature`);
  const blocks = checkFences(document);
  const tasks = excess ? [] : fences.flatMap((fence) => {
    const task = readTask(fence, complain);
    if (!task) return [];
    return [{
      ...task,
      checks: readChecks(blocks.get(task.id), complain),
      entry: entryOf(document, fence, fences),
      heading: headingOf(document, fence, fences),
    }];
  });
  for (const [id, [block]] of excess ? [] : blocks) {
    if (!id || !block || tasks.some((task) => task.id === id)) continue;
    complain(block.start + 1, `These checks are for "${oneLine(id)}", which is no task of the plan`);
  }
  const [proofs, checks] = [readProofs(document, complain), readChecks(blocks.get(undefined), complain)];
  return { text: document.lines.join("\n"), tasks, proofs, checks, problems };
}

export function isTaskId(id: string): boolean {
  return TASK_ID.test(id) && id.toLowerCase() !== INTEGRATION && isValue(id);
}

/** The first task that Markdown would drop without a word, after raw HTML or a fence that was left open. */
function hiddenTaskLine({ lines, fences, html }: Outline): number | undefined {
  const blocks = [
    ...html,
    ...fences.filter(swallowsFence).map(({ start, end }) => ({ start: start + 1, end })),
  ];
  const index = lines.findIndex((text, line) => /^\s*`{3,}\s*task\s*$/i.test(text) && within(blocks, line));
  return index < 0 ? undefined : index + 1;
}

function readTask(fence: Fence, complain: Complain): Omit<Task, "entry" | "checks"> | undefined {
  const line = fence.start + 1;
  const fields = readFields(fence, complain, KEYS);
  const values = (key: string): Value[] => fields.get(key)?.values ?? [];
  const texts = (key: string): string[] => [...new Set(values(key).map(({ text }) => text))];
  const id = texts("id").join(", ");
  if (!isTaskId(id)) {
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
  const paths = (key: string): string[] => [
    ...new Set(
      values(key).flatMap(({ text, line }) => {
        if (text.length > MAX_PATH_LENGTH) {
          complain(line, `Task "${id}" names a path of more than ${MAX_PATH_LENGTH} characters`);
          return [];
        }
        const entry = normalizeEntry(text);
        if (!entry) complain(line, `Task "${id}" names "${text}", which is outside the repository's files`);
        return entry ?? [];
      }),
    ),
  ];
  const testChanges = paths("test_changes");
  const freezesTests = testChanges.some((entry) => entry.toLowerCase() === NO_TEST_CHANGES);
  return {
    id,
    agent: texts("agent")[0] ?? null,
    footprint: paths("footprint"),
    forbidden: paths("forbidden"),
    forbiddenCommands: texts("forbidden_commands"),
    testChanges: freezesTests ? [] : testChanges,
    freezesTests,
    model: texts("model")[0],
    reviewerModel: texts("reviewer_model")[0],
    produces: texts("produces"),
    consumes: texts("consumes"),
    satisfies: [...new Set(texts("satisfies").flatMap(criterionIds))],
    estimate: readEstimate(values("est_tokens").map(({ text }) => text).join(",")),
    block: fence.content.trimEnd(),
    line,
    keyLines: Object.fromEntries([...fields].map(([key, field]) => [key, field.line])),
  };
}

/** Reads `15000`, `15,000` and `~1.5k`. Anything else is no estimate, since a misread one would set the budget. */
function readEstimate(text: string): number | undefined {
  const [, whole, thousands] =
    /^~?\s*(?:(\d{1,3}(?:[,._ ]\d{3})+|\d+)|(\d+(?:\.\d+)?)\s*k)(?: tokens)?$/i.exec(text) ?? [];
  const estimate = whole ? Number(whole.replace(/\D/g, "")) : Math.round(Number(thousands) * 1000);
  return Number.isSafeInteger(estimate) && estimate > 0 ? estimate : undefined;
}

/** The sections that hold this block and no other, the outermost first. */
function ownSections({ sections }: Outline, fence: Fence, fences: Fence[]): Section[] {
  return sections.filter(({ start, end }) =>
    start < fence.start && fence.end <= end &&
    fences.every((other) => other === fence || other.start < start || other.start >= end)
  );
}

/** A lone task has the whole plan to itself, title and all, so its heading is the nearest. */
function headingOf(document: Outline, fence: Fence, fences: Fence[]): string | undefined {
  return ownSections(document, fence, fences).at(fences.length === 1 ? -1 : 0)?.title;
}

/** The block's whole section if it has one to itself, and otherwise the block and the prose that leads to it. */
function entryOf(document: Outline, fence: Fence, fences: Fence[]): string {
  const own = ownSections(document, fence, fences).find(({ level }) => level > 1 || fences.length === 1);
  if (own) return textOf(document, own);
  const heading = document.sections.findLast(({ start }) => start < fence.start)?.start ?? 0;
  const start = Math.max(heading, fences[fences.indexOf(fence) - 1]?.end ?? 0);
  return `${textOf(document, { start, end: fence.start })}\n\n${fenced(fence.content, "task")}`.trim();
}
