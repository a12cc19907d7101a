// An item of another tool's list as a request, and as requirements if it has criteria of its own.
import { parseDiscovery } from "../core/documents/discovery.ts";
import { oneLine } from "../core/text.ts";
import type { WorkItem, WorkList } from "./work_list.ts";

/** Markdown from the parts that have any text. */
export function joined(...parts: (string | false | undefined)[]): string {
  return parts.map((part) => part && part.trim()).filter(Boolean).join("\n\n");
}

export function labelled(label: string, text: string | undefined): string {
  return text?.trim() ? `${label}:\n${text.trim()}` : "";
}

/** Opens the request. It tells an item that was imported before, whatever has been edited below it. */
export function openingOf(list: WorkList, item: WorkItem): string {
  return `${titleOf(item)}\n\nItem ${oneLine(item.key)} of ${
    oneLine(list.name)
  }, whose files are to stay as they are.`;
}

export function requestOf(list: WorkList, item: WorkItem): string {
  return joined(
    openingOf(list, item),
    item.body,
    labelled("Acceptance criteria", item.criteria.map((text) => `- ${flat(text)}`).join("\n")),
    contextOf(list),
  );
}

/** Undefined where the interviewer is needed: there are no criteria, or something is left open. */
export function discoveryOf(list: WorkList, item: WorkItem): string | undefined {
  if (item.criteria.length === 0) return undefined;
  const text = joined(
    `# ${titleOf(item)}`,
    "## Intent & Scope",
    // Quoted, so that nothing in it is read as a section or a criterion.
    joined(openingOf(list, item), item.body, contextOf(list)).replace(/^/gm, "> "),
    "## Edge Cases\n\n- Those that the intent and the criteria name.",
    "## Non-functionals\n\n- Those that the intent and the criteria name.",
    "## Acceptance Criteria",
    item.criteria.map((text, index) => `- AC${index + 1}: ${flat(text)}`).join("\n"),
  );
  const { openPoints, criteria, missingSections } = parseDiscovery(text);
  const isSettled = openPoints.length + missingSections.length === 0 &&
    !text.includes("[NEEDS CLARIFICATION");
  return isSettled && criteria.length === item.criteria.length ? `${text}\n` : undefined;
}

function contextOf({ context }: WorkList): string {
  return labelled("Background, of which this item is one part", context);
}

function titleOf({ title }: WorkItem): string {
  return oneLine(title, 200);
}

export function flat(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}
