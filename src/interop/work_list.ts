// Work that another tool has written down, in the one shape that the queue takes it in.
import { z } from "zod";
import { HarnessError } from "../core/error.ts";

export interface WorkItem {
  /** The other tool's name for it, such as `US-002`. */
  key: string;
  title: string;
  /** Markdown: all else that is said of it. */
  body: string;
  criteria: string[];
  /** `held` is put off for now, and so is whatever needs it. */
  state: "open" | "done" | "cancelled" | "held";
  /** The keys of the items that it builds on. */
  needs: string[];
}

export interface WorkList {
  /** The tool, and which of its lists this is. */
  name: string;
  /** Markdown that bears on every item. */
  context: string;
  /** The most urgent first. */
  items: WorkItem[];
  notes: string[];
}

/** Models write these files, and some give the criteria as one text. */
export const criteriaSchema = z.union([z.array(z.string()), z.string().transform((text) => text.split("\n"))])
  .default([]).transform((lines) => lines.map((it) => it.replace(/^\s*[-*] /, "")).filter((it) => it.trim()));

/** A rank, the most urgent first. Some write `P1` or `high`. */
export const prioritySchema = z.union([
  z.number(),
  z.string().transform((priority) => {
    const word = ["critical", "high", "medium", "low"].indexOf(priority.trim().toLowerCase());
    return word >= 0 ? word : Number(/\d+/.exec(priority)?.[0]);
  }).pipe(z.number()),
]);

export const keySchema = z.union([z.string(), z.number()]).transform(String);

export const CORRECT_IT = "Correct the file, then run the command again";

/** For a list that is simply worked from the top. */
export function inSequence(items: Omit<WorkItem, "needs">[]): WorkItem[] {
  return items.map((item, index) => ({
    ...item,
    needs: items.slice(index - 1, index).map(({ key }) => key),
  }));
}

export interface Step {
  item: WorkItem;
  /** The step that it starts from. */
  after: WorkItem | undefined;
}

/**
 * The items that can be built, each after all that it needs. A feature starts from only one other, so items that are
 * connected form one line, and the lines are independent.
 */
export function buildOrder({ items }: WorkList, source: string): Step[] {
  const byKey = new Map(items.map((item) => [item.key, item]));
  const refuse = (fault: string): never => {
    throw new HarnessError("operational", `${source}: ${fault}`, { hint: CORRECT_IT });
  };
  const repeated = items.find((item) => byKey.get(item.key) !== item);
  if (repeated) refuse(`Two items have the id ${JSON.stringify(repeated.key)}`);

  const ordered: WorkItem[] = [];
  /** For each item, the unfinished ones that it stands for: itself, or if it is finished those that it needed. */
  const unfinished = new Map<WorkItem, WorkItem[]>();
  const held = new Set(items.filter(({ state }) => state === "held"));
  const lines = new Map<WorkItem, Set<WorkItem>>();
  function visit(item: WorkItem, trail: WorkItem[]): WorkItem[] {
    const known = unfinished.get(item);
    if (known) return known;
    if (trail.includes(item)) {
      if (item.state !== "open") return [];
      refuse(`These need each other: ${trail.slice(trail.indexOf(item)).map(({ key }) => key).join(", ")}`);
    }
    const needs = [
      ...new Set(
        item.needs.flatMap((key) => byKey.get(key) ?? []).flatMap((it) => visit(it, [...trail, item])),
      ),
    ];
    if (item.state === "open" && needs.some((it) => held.has(it))) held.add(item);
    else if (item.state === "open") {
      ordered.push(item);
      const line = new Set([item, ...needs.flatMap((it) => [...lines.get(it) ?? []])]);
      for (const member of line) lines.set(member, line);
    }
    const result = item.state === "open" || item.state === "held" ? [item] : needs;
    unfinished.set(item, result);
    return result;
  }
  for (const item of items) if (item.state === "open") visit(item, []);
  return ordered.map((item, index) => ({
    item,
    after: ordered.slice(0, index).findLast((earlier) => lines.get(item)?.has(earlier)),
  }));
}
