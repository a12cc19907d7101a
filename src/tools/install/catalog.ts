// The prompts that `init` generates, under names that clash with none of the user's.
import { join } from "node:path";
import command from "../../../templates/commands/feature.md" with { type: "text" };
import readme from "../../../templates/plugin_readme.md" with { type: "text" };
import { AGENTS, SKILLS } from "../../agents/prompts.ts";
import { exists, listFolder, readText } from "../../exec/system/files.ts";
import { type GeneratedFiles, stamped } from "./generated.ts";
import { CLASH_SUFFIX, declaredName, type Mode, PLUGIN_NAME, STAMP } from "./layout.ts";
import { ALLOW_RULES } from "./permissions.ts";

export interface Catalog extends GeneratedFiles {
  /** What a person types to start a feature. */
  command: string;
}

/** `isLeaving` tells of files that this installation removes, and which therefore clash with nothing. */
export function catalog(root: string, mode: Mode, isLeaving = (_path: string) => false): Catalog {
  const base = mode === "local" ? ".claude/" : "";
  const files = new Map<string, string>();
  const renamed = new Map<string, string>();
  const isOurs = (path: string): boolean => STAMP.test(readText(join(root, path)) ?? "");
  const isTheirs = (path: string): boolean => exists(join(root, path)) && !isOurs(path) && !isLeaving(path);

  /** Returns the name that was free. A file that has once given way stays where it is. */
  function add(name: string, pathOf: PathOf, isTaken: boolean, render: (name: string) => string): string {
    const other = name + CLASH_SUFFIX;
    const free = isTaken || isTheirs(pathOf(name)) || isOurs(pathOf(other)) ? other : name;
    if (free === other) renamed.set(pathOf(other), name);
    files.set(pathOf(free), stamped(render(free)));
    return free;
  }

  const agentPath: PathOf = (name) => `${base}agents/${name}.md`;
  const skillPath: PathOf = (name) => `${base}skills/${name}/SKILL.md`;
  const commandPath: PathOf = (name) => `${base}commands/${name}.md`;

  // Skills and commands share one namespace.
  const skills = new Map(
    Object.entries(SKILLS).map(([name, text]) => {
      return [name, add(name, skillPath, isTheirs(commandPath(name)), (free) => withName(text, free))];
    }),
  );
  const prefix = mode === "plugin" ? `${PLUGIN_NAME}:` : "";
  const theirAgents = markdownIn(root, `${base}agents`).filter(isTheirs)
    .map((path) => declaredName(readText(join(root, path)) ?? ""));
  for (const [name, text] of Object.entries(AGENTS)) {
    const definition = text.replace(/(?<=^skills: )\S+/m, (skill) => prefix + (skills.get(skill) ?? skill));
    add(name, agentPath, theirAgents.includes(name), (free) => withName(definition, free.replace(".", "-")));
  }
  const commandText = command.replace("{{allowed}}", ALLOW_RULES.join(", "));
  const feature = add("feature", commandPath, isTheirs(skillPath("feature")), () => commandText);
  if (mode === "plugin") add("README", (name) => `${name}.md`, false, () => readme);
  return { files, renamed, command: `/${prefix}${feature}` };
}

type PathOf = (name: string) => string;

function withName(definition: string, name: string): string {
  return definition.replace(/^name: .*/m, `name: ${name}`);
}

function markdownIn(root: string, folder: string): string[] {
  return listFolder(join(root, folder)).flatMap(({ name, isDirectory }) => {
    const path = `${folder}/${name}`;
    return isDirectory ? markdownIn(root, path) : name.endsWith(".md") ? [path] : [];
  });
}
