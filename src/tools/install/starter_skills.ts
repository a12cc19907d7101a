// The skills that a project can start from. Once copied, they are the user's own.
import { join } from "node:path";
import template from "../../../templates/project_skills/_template.md" with { type: "text" };
import api from "../../../templates/project_skills/api-conventions.md" with { type: "text" };
import architecture from "../../../templates/project_skills/architecture.md" with { type: "text" };
import cleanCode from "../../../templates/project_skills/clean-code.md" with { type: "text" };
import security from "../../../templates/project_skills/security.md" with { type: "text" };
import testing from "../../../templates/project_skills/testing.md" with { type: "text" };
import { SKILLS_FOLDER } from "../project/skills.ts";
import { exists, writeAtomic } from "../../exec/system/files.ts";

export const STARTERS = {
  "api-conventions": api,
  architecture,
  "clean-code": cleanCode,
  security,
  testing,
  template,
};

export type Starter = keyof typeof STARTERS;

/** A file that is there already stays as it is. */
export function addStarter(root: string, name: Starter): { file: string; added: boolean } {
  const file = `${SKILLS_FOLDER}/${name === "template" ? "_" : ""}${name}.md`;
  const added = !exists(join(root, file));
  if (added) writeAtomic(join(root, file), STARTERS[name]);
  return { file, added };
}
