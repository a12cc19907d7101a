// Reads spec-kit's spec.md and tasks.md. Each user story is an item, and so is each phase that belongs to none.
import {
  type Outline,
  outline,
  type Section,
  textOf,
  textWithout,
  within,
} from "../core/documents/markdown.ts";
import { normalizeText } from "../core/text.ts";
import { joined, labelled } from "./work_documents.ts";
import { inSequence, type WorkItem, type WorkList } from "./work_list.ts";

type Item = Omit<WorkItem, "needs">;

interface Task {
  id: string;
  text: string;
  /** All its lines. */
  source: string;
  isDone: boolean;
  /** The heading that it stands under. */
  phase: string;
  /** The keys of the stories that it or its phase names. */
  serves: string[];
}

const STORIES = /\b(?:User Stor(?:y|ies) |US-?)\d+[a-z]?(?:(?:,? and |, | ?[&+/] ?)\d+[a-z]?)*\b/gi;
/** A translated spec keeps the number and the priority. */
const STORY_HEADING = /^\W*User Story (\d+(?:[a-z]\b|\.\d+)?)|^\D*(\d+[a-z]?) [–—-] .*\bP\d[)）]/i;
const TASK = /^\s*[-*+] \[(.)\] \W*(T\d+\w*)[*:]*\s+(.*)/;
/** Counts only in a file that has no list of tasks. */
const TASK_HEADING = /^#{2,6} (?:(?:[-*+] )?\[(.)\] )?\W*(?:Task )?(T\d+\w*)[*:.]*\s+(.*)/;
const LIST_ITEM = /^(?=(?:\d+[.)]|[-*+]) )/m;

export function isSpecKit(text: string): boolean {
  return /^# Feature Specification\b|^#{2,4} User Story \d.*\(Priority|^[-*] \[.\] \W*T\d{3}/m.test(
    normalizeText(text),
  );
}

/** Either text may be empty. `folder` is the name of the one that holds them, beside the paths in `design`. */
export function readSpecKit(
  specText: string,
  tasksText: string,
  folder: string,
  design: string[] = [],
): WorkList {
  const [spec, tasks] = [documentOf(specText), documentOf(tasksText)];
  const sections = spec.sections.filter(({ title }) => STORY_HEADING.test(title));
  const stories = sections.map((section) => storyOf(spec, section));
  const listed = tasksIn(tasks);
  const planned = plannedItems(listed, stories);
  const unplanned = stories.filter((story) => !isServed(story, listed));
  const name = `spec-kit's feature ${folder}`;
  const pointer = labelled("Its design, to be followed", design.map((path) => `- ${path}`).join("\n"));
  const notes = listed.length === 0 && tasksText.trim()
    ? ["No task such as `- [ ] T001` was found in tasks.md, so nothing counts as done"]
    : [];
  if (planned.length + stories.length === 0) {
    const title = spec.sections[0]?.title.replace(/^Feature Specification:\s*/, "") || folder;
    const whole = {
      key: "spec",
      title,
      body: textWithout(spec, []),
      criteria: scenariosIn(textWithout(spec, [])),
      state: "open",
    } as const;
    return { name, context: pointer, items: inSequence([whole]), notes };
  }
  // Tasks that name no story at all cover the stories among them.
  const isByStory = planned.length === 0 || unplanned.length < stories.length;
  // One that the plan names, and gives no task of its own, is built with another.
  const named = listed.length > 0 && isByStory ? storiesIn(tasksText) : [];
  const covered = unplanned.filter(({ key }) => named.includes(key));
  notes.push(...covered.map(({ key }) => `${key} has no task of its own in tasks.md, so it was not queued`));
  return {
    name,
    context: joined(textWithout(spec, isByStory ? sections : []), pointer),
    items: inSequence([...planned, ...unplanned.filter((it) => isByStory && !covered.includes(it))]),
    notes,
  };
}

/** Without the template's advice to its author. */
function documentOf(text: string): Outline {
  return outline(text.replace(/<!--[^]*?-->/g, ""));
}

function storyOf(spec: Outline, { title, start, end }: Section): Item {
  const body = textOf(spec, { start: start + 1, end }).replace(/\n-{3,}$/, "");
  return {
    key: keyOf(STORY_HEADING.exec(title)?.slice(1).join("") ?? ""),
    title: plainTitle(title),
    body,
    criteria: scenariosIn(body),
    state: "open",
  };
}

/** The list under "Acceptance Scenarios", or else each item that reads Given, When, Then, in any language. */
function scenariosIn(text: string): string[] {
  const block = /^\W*Acceptance (?:Scenarios|Criteria)\b.*\n([^]*?)(?=^#|^\*\*|^---|(?![^]))/im.exec(text)
    ?.[1];
  return (block ?? text).split(LIST_ITEM).filter((it) => LIST_ITEM.test(it))
    .map((it) => it.replace(/^\S+ /, "").replace(/\n\n\S[^]*/, ""))
    .filter((it) => block !== undefined || /^\W*Given\b|^(?:\*\*[^*:]+\*\*[^*:][^*]*){3}/.test(it))
    .map((it) => it.replaceAll("**", "").trim());
}

function storiesIn(text: string): string[] {
  return (text.match(STORIES)?.join().match(/\d+[a-z]?/gi) ?? []).map(keyOf);
}

function keyOf(number: string): string {
  return `US${number.replace(/^0+\B/, "").toLowerCase()}`;
}

/** A task for story 2 is one for 2a and 2b. */
function isServed({ key }: Item, tasks: Task[]): boolean {
  return tasks.some(({ serves }) => serves.includes(key) || serves.includes(key.replace(/[a-z]$|\..*/, "")));
}

function tasksIn(document: Outline): Task[] {
  const { lines, sections, fences } = document;
  const pattern = lines.some((line, at) => TASK.test(line) && !within(fences, at)) ? TASK : TASK_HEADING;
  return lines.flatMap((line, at) => {
    const [, mark = "", id, text = ""] = pattern.exec(line) ?? [];
    if (!id || within(fences, at)) return [];
    let end = sections.find(({ start }) => start === at)?.end ?? at + 1;
    while (/^\s+\S/.test(lines[end] ?? "") && !TASK.test(lines[end] ?? "")) end++;
    const around = sections.filter((it) => it.level > 1 && it.start < at && at < it.end).map(({ title }) =>
      title
    );
    const phase = around.findLast((title) => /^\W*Phase\b/i.test(title)) ?? around.find((title) =>
      storiesIn(title).length > 0
    ) ?? around[0] ?? "Tasks";
    const serves = storiesIn(`${phase} ${/^(?:\[[^\]]*\] ?)*/.exec(text)?.[0]}`);
    return [{
      id,
      text,
      phase,
      serves,
      isDone: /x/i.test(mark) || !mark && /[✅✓✔]/.test(line),
      source: textOf(document, { start: at, end }),
    }];
  });
}

function plannedItems(tasks: Task[], stories: Item[]): Item[] {
  // Without phases, the stories are all the structure there is, or else the tasks themselves.
  const isFlat = tasks.every(({ phase }) => phase === tasks[0]?.phase);
  const groups = [...Map.groupBy(tasks, ({ id, phase, serves }) => isFlat ? serves[0] ?? id : phase)];
  return groups.map(([group, its], index) => {
    // A story's scenarios can hold only once its last task is done.
    const later = groups.slice(index + 1).flatMap(([, others]) => others).filter(({ phase }) =>
      !/polish/i.test(phase)
    );
    const served = stories.filter((story) => isServed(story, its));
    const ended = served.filter((story) => !isServed(story, later));
    const named = storiesIn(group);
    const own = named.length === 1 ? ended.find(({ key }) => key === named[0]) : undefined;
    const heading = isFlat && named.length === 0
      ? its[0]?.text.replace(/^\[P\] /, "")
      : plainTitle(its[0]?.phase ?? group);
    return {
      key: own?.key ?? (isFlat ? group : its[0]?.id ?? group),
      title: own?.title ?? heading ?? group,
      body: joined(
        ...served.map((story) => story === own ? story.body : labelled(story.title, story.body)),
        labelled("Tasks, of which those marked [x] are done", its.map(({ source }) => source).join("\n")),
      ),
      criteria: /polish/i.test(group) ? [] : ended.flatMap(({ criteria }) => criteria),
      state: its.every(({ isDone }) => isDone) ? "done" : "open",
    };
  });
}

function plainTitle(heading: string): string {
  return heading.replace(/^\W*Phase [\w.]+\s*[:–—-]\s*/i, "").replace(
    /^\W*User Story \d[\w.]*\s*[:–—-]\s*/i,
    "",
  )
    .replace(/\s*\((?:Priority\b[^)]*|P\d)\).*/i, "") || heading;
}
