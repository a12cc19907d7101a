// Reads spec-kit's spec.md and tasks.md. Each user story is an item, and so is each phase that belongs to none.
import { type Outline, outline, type Section, textOf, textWithout, within } from "../artifacts/markdown.ts";
import { normalizeText } from "../core/text.ts";
import { joined, labelled } from "./work_documents.ts";
import { inSequence, type WorkItem, type WorkList } from "./work_list.ts";

type Item = Omit<WorkItem, "needs">;

const STORY = /\b(?:User Story |US-?)(\d+)\b/i;
const TASK = /^\s*[-*+] \[(.)\] \W*(T\d+\w*)[*:]*\s+(.*)/;
const LIST_ITEM = /^(?=(?:\d+[.)]|[-*+]) )/m;

export function isSpecKit(text: string): boolean {
  return /^# Feature Specification\b|^#{2,4} User Story \d+\b.*\(Priority|^[-*] \[.\] \W*T\d{3}/m.test(
    normalizeText(text),
  );
}

/** Either text may be empty. `folder` is the name of the one that holds them. */
export function readSpecKit(specText: string, tasksText: string, folder: string): WorkList {
  const [spec, tasks] = [documentOf(specText), documentOf(tasksText)];
  const sections = spec.sections.filter(({ title }) => /^\W*User Story \d/i.test(title));
  const stories = sections.map((section) => storyOf(spec, section));
  const planned = plannedItems(tasks, stories);
  const unplanned = stories.filter(({ key }) => !planned.some((item) => item.key === key));
  const name = `spec-kit's feature ${folder}`;
  if (planned.length + stories.length === 0) {
    const title = spec.sections[0]?.title.replace(/^Feature Specification:\s*/, "") || folder;
    const whole = {
      key: "spec",
      title,
      body: textWithout(spec, []),
      criteria: scenariosIn(textWithout(spec, [])),
      state: "open",
    } as const;
    return { name, context: "", items: inSequence([whole]), notes: [] };
  }
  // Tasks that name no story at all cover the stories among them.
  const isByStory = planned.length === 0 || unplanned.length < stories.length;
  return {
    name,
    context: textWithout(spec, isByStory ? sections : []),
    items: inSequence([...planned, ...isByStory ? unplanned : []]),
    notes: [],
  };
}

/** Without the template's advice to its author. */
function documentOf(text: string): Outline {
  return outline(text.replace(/<!--[^]*?-->/g, ""));
}

function storyOf(spec: Outline, { title, start, end }: Section): Item {
  const body = textOf(spec, { start: start + 1, end }).replace(/\n-{3,}$/, "");
  return {
    key: `US${STORY.exec(title)?.[1]}`,
    title: plainTitle(title),
    body,
    criteria: scenariosIn(body),
    state: "open",
  };
}

/** The list under "Acceptance Scenarios", or else each item that reads Given, When, Then. */
function scenariosIn(text: string): string[] {
  const block = /^\W*Acceptance (?:Scenarios|Criteria)\b.*\n([^]*?)(?=^#|^\*\*|^---|(?![^]))/im.exec(text)
    ?.[1];
  return (block ?? text).split(LIST_ITEM).filter((it) => LIST_ITEM.test(it))
    .map((it) => it.replace(/^\S+ /, "").replace(/\n\n\S[^]*/, "").replaceAll("**", "").trim())
    .filter((it) => block !== undefined || /^Given\b/.test(it));
}

function plannedItems(document: Outline, stories: Item[]): Item[] {
  const { lines, sections, fences } = document;
  const tasks = lines.flatMap((line, at) => {
    const [, mark = "", id, text = ""] = TASK.exec(line) ?? [];
    if (!id || within(fences, at)) return [];
    let end = at + 1;
    while (/^\s+\S/.test(lines[end] ?? "") && !TASK.test(lines[end] ?? "")) end++;
    const around = sections.filter((it) => it.level > 1 && it.start < at && at < it.end);
    const phase = around.find(({ title }) => STORY.test(title)) ?? around.findLast(({ title }) =>
      /^\W*Phase\b/i.test(title)
    ) ?? around[0];
    const story = STORY.exec(phase?.title ?? "")?.[1] ?? /^(?:\[P\] )?\[US(\d+)\]/.exec(text)?.[1];
    return [{
      id,
      text,
      phase,
      story,
      isDone: /x/i.test(mark),
      source: textOf(document, { start: at, end }),
    }];
  });
  // With neither phases nor stories, the tasks are all the structure there is.
  const isFlat = tasks.every(({ phase, story }) => !story && phase === tasks[0]?.phase);
  const groups = Map.groupBy(
    tasks,
    ({ id, phase, story }) =>
      isFlat ? id : story ? `US${story}` : phase?.title.replace(/\s*[(].*/, "") ?? "tasks",
  );
  return [...groups].map(([key, its]) => {
    const story = stories.find((it) => it.key === key);
    const heading = isFlat ? its[0]?.text.replace(/^\[P\] /, "") : plainTitle(its[0]?.phase?.title ?? key);
    return {
      key,
      title: story?.title ?? heading ?? key,
      body: joined(
        story?.body,
        labelled("Tasks, of which those marked [x] are done", its.map(({ source }) => source).join("\n")),
      ),
      criteria: story?.criteria ?? [],
      state: its.every(({ isDone }) => isDone) ? "done" : "open",
    };
  });
}

function plainTitle(heading: string): string {
  return heading.replace(/^\W*Phase [\w.]+\s*[:–—-]\s*/i, "").replace(/^\W*User Story \d+\s*[:–—-]\s*/i, "")
    .replace(/\s*\((?:Priority\b[^)]*|P\d)\).*/i, "") || heading;
}
