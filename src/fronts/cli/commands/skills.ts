import { Argument, type Command } from "commander";
import { readSkills, skillProblems, SKILLS_FOLDER } from "../../../tools/project/skills.ts";
import { HarnessError } from "../../../core/error.ts";
import { countTokens, plural } from "../../../core/text.ts";
import { findRepository } from "../../../exec/git/repository.ts";
import { addStarter, type Starter, STARTERS } from "../../../tools/install/starter_skills.ts";
import { subcommand } from "../../shared/options.ts";
import { report, table } from "../../../exec/system/output.ts";

export function addSkillsCommands(program: Command): void {
  const skills = subcommand(
    program,
    "skills",
    "the project's conventions, as its agents are told them",
    "skills",
  );
  subcommand(skills, "add", `copy starter skills to ${SKILLS_FOLDER}/`, "skills add testing security")
    .addArgument(new Argument("<names...>", "the starters to copy").choices(Object.keys(STARTERS)))
    .option("--json", "print JSON")
    .action(async (names: Starter[], flags: { json?: boolean }) => {
      const { root } = await findRepository(Deno.cwd());
      report(
        flags,
        { skills: names.map((name) => addStarter(root, name)) },
        ({ skills }) =>
          skills.map(({ file, added }) => `${added ? "Added" : "Kept your"} ${file}`).join("\n"),
      );
    });
  skills.command("list", { isDefault: true }).description("list them, in the order that prompts take them")
    .addHelpText("after", "\nExample:\n  agent-harness skills list --json")
    .option("--json", "print JSON")
    .action(list);
}

async function list(flags: { json?: boolean }): Promise<void> {
  const { root } = await findRepository(Deno.cwd());
  const skills = readSkills(root).map(({ body, ...skill }) => ({ ...skill, tokens: countTokens(body) }));
  const rows = skills.map((
    { name, priority, tokens, phases },
  ) => [name, priority, plural(tokens, "token"), phases.join(", ")]);
  report(
    flags,
    { skills },
    () =>
      table(rows) || `No skills yet. Start with: agent-harness skills add ${Object.keys(STARTERS).join(" ")}`,
  );
  const problems = skillProblems(skills);
  if (problems.length > 0) {
    throw new HarnessError("refusal", problems.join("\n"), {
      hint: "Correct the file, then run: agent-harness skills",
    });
  }
}
