// A project's skills: its own conventions, each a Markdown file that says which prompts it belongs in.
import { join } from "node:path";
import { compareText, normalizeText, oneLine } from "../../core/text.ts";
import { listFolder, readText, unlessMissing } from "../../exec/system/files.ts";
import { readFields } from "../../core/documents/task_block.ts";

export const SKILLS_FOLDER = ".harness/skills";

const PHASES = ["architect", "plan", "code", "review", "security_review"] as const;
const PRIORITIES = ["high", "medium", "low"] as const;
const OTHER_NAMES: Record<string, SkillPhase> = { architecture: "architect", security: "security_review" };
const MAX_SKILL_BYTES = 200_000;
/** Under a title, `---` opens front matter only if one of our keys follows. Otherwise it is a rule. */
const FRONT_MATTER =
  /^(?:#[^\n]*\n+(?=---[ \t]*\n(?:name|description|phases?|priority):))?---[ \t]*\n(.*?)(?<=\n)---[ \t]*(?:\n|$)(.*)/is;

export type SkillPhase = typeof PHASES[number];

export interface Skill {
  file: string;
  name: string;
  description: string;
  phases: SkillPhase[];
  priority: typeof PRIORITIES[number];
  body: string;
  /** What could not be read, and was done without. */
  problems: string[];
}

/** By priority, then by name. */
export function readSkills(root: string): Skill[] {
  const rank = ({ priority }: Skill): number => PRIORITIES.indexOf(priority);
  return skillFiles(join(root, SKILLS_FOLDER)).map((file) => readSkill(join(root, SKILLS_FOLDER), file))
    .sort((a, b) => rank(a) - rank(b) || compareText(a.name, b.name));
}

export function skillProblems(skills: Pick<Skill, "file" | "problems">[]): string[] {
  return skills.flatMap(({ file, problems }) => problems.map((problem) => `${file}: ${problem}`));
}

/** A name that starts with `_`, as the template's does, is set aside. */
export function skillFiles(dir: string): string[] {
  return listFolder(dir).filter(({ name, isDirectory }) =>
    !isDirectory && /^(?![._#]|readme\.md$).*\.md$/i.test(name)
  ).map(({ name }) => name);
}

function readSkill(dir: string, file: string): Skill {
  const size = unlessMissing(() => Deno.statSync(join(dir, file)).size) ?? Infinity;
  const text = size <= MAX_SKILL_BYTES ? readText(join(dir, file)) : undefined;
  if (text !== undefined && !text.includes("\0")) return parseSkill(file, text);
  return { ...parseSkill(file, ""), problems: ["It is not UTF-8 text of at most 200 KB"] };
}

export function parseSkill(file: string, source: string): Skill {
  const text = normalizeText(source).trim();
  const [, content = "", body = text] = FRONT_MATTER.exec(text) ?? [];
  const problems = text.startsWith("---") && body === text ? ["Its front matter has no closing ---"] : [];
  const fence = { content, start: 0, end: 0, markup: "", info: "" };
  const fields = readFields(fence, () => {}, ["name", "phase", "phases", "priority"]);
  const values = (key: string): string[] => fields.get(key)?.values.map(({ text }) => text) ?? [];

  const named = [...values("phases"), ...values("phase")].map((name) =>
    name.toLowerCase().replace(/[- ]/g, "_")
  )
    .map((name) => OTHER_NAMES[name] ?? name);
  for (const name of named.filter((name) => name !== "all" && !PHASES.some((phase) => phase === name))) {
    problems.push(`"${oneLine(name, 40)}" is none of the phases all, ${PHASES.join(", ")}`);
  }
  const [asked = "medium"] = values("priority");
  const priority = PRIORITIES.find((known) => known === asked.toLowerCase());
  if (!priority) problems.push(`"${oneLine(asked, 40)}" is none of the priorities ${PRIORITIES.join(", ")}`);
  return {
    file: `${SKILLS_FOLDER}/${file}`,
    name: oneLine(values("name").join(", ") || file.replace(/\.md$/i, "")),
    description: descriptionIn(content),
    phases: PHASES.filter((phase) => named.length === 0 || named.includes("all") || named.includes(phase)),
    priority: priority ?? "medium",
    body: body.trim(),
    problems,
  };
}

/** It is prose and no list, and may be folded over several lines. */
function descriptionIn(frontMatter: string): string {
  const [, text = ""] = /^description:[ \t]*(?:[>|][+-]?$)?(.*(?:\n+[ \t].*)*)/im.exec(frontMatter) ?? [];
  return oneLine(text, Infinity).replace(/^(["'])(.*)\1$/, "$2");
}
