import { Argument } from "commander";
import { HarnessError } from "../../../core/error.ts";
import { countTokens, plural } from "../../../core/text.ts";
import { findRepository } from "../../../exec/git/repository.ts";
import { report, table } from "../../../exec/system/output.ts";
import { addStarter, type Starter, STARTERS } from "../../../tools/install/starter_skills.ts";
import { readSkills, skillProblems, SKILLS_FOLDER } from "../../../tools/project/skills.ts";
import type { Command, Json } from "../command.ts";

export function addCommands(program: Command): void {
  const skills = program.command("skills")
    .description("the project's conventions, as its agents are told them")
    .example("skills");
  skills.command("add")
    .description(`copy starter skills to ${SKILLS_FOLDER}/`)
    .example("skills add testing security")
    .addArgument(new Argument("<names...>", "the starters to copy").choices(Object.keys(STARTERS)))
    .json()
    .action(async (names: Starter[], flags: Json) => {
      const { root } = await findRepository(Deno.cwd());
      const skills = names.map((name) => addStarter(root, name));
      const lines = skills.map(({ file, added }) => `${added ? "Added" : "Kept your"} ${file}`);
      report(flags, { skills }, () => lines.join("\n"));
    });
  skills.command("list", { isDefault: true }).description("list them, in the order that prompts take them")
    .example("skills list --json")
    .json()
    .action(list);
}

async function list(flags: Json): Promise<void> {
  const { root } = await findRepository(Deno.cwd());
  const skills = readSkills(root).map(({ body, ...skill }) => ({ ...skill, tokens: countTokens(body) }));
  const rows = skills.map((
    { name, priority, tokens, phases },
  ) => [name, priority, plural(tokens, "token"), phases.join(", ")]);
  const none = `No skills yet. Start with: agent-harness skills add ${Object.keys(STARTERS).join(" ")}`;
  report(flags, { skills }, () => table(rows) || none);
  const problems = skillProblems(skills);
  if (problems.length > 0) {
    throw new HarnessError("refusal", problems.join("\n"), {
      hint: "Correct the file, then run: agent-harness skills",
    });
  }
}
