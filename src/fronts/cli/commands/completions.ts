// A shell's script only passes the typed words to `__complete`, so it outlasts any upgrade.
import { Argument } from "commander";
import { isFeatureId } from "../../../core/feature_id.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import { print } from "../../../exec/system/output.ts";
import type { Command } from "../command.ts";
import { candidatesFor } from "../completion.ts";
import bash from "../../../../templates/completions/bash.txt" with { type: "text" };
import fish from "../../../../templates/completions/fish.txt" with { type: "text" };
import zsh from "../../../../templates/completions/zsh.txt" with { type: "text" };

const SCRIPTS = { bash, zsh, fish };

export function addCommands(program: Command): void {
  program.command("completions")
    .description("print a script that completes commands, options and feature ids in a shell")
    .example("completions bash >> ~/.bashrc")
    .example('completions zsh > "${fpath[1]}/_agent-harness"')
    .example("completions fish > ~/.config/fish/completions/agent-harness.fish")
    .addArgument(new Argument("<shell>", "the shell to complete in").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell].trimEnd()));

  program.command("__complete [words...]", { hidden: true }).action(async (words: string[]) => {
    for (const { word, description } of await candidatesFor(program, words, knownFeatures)) {
      print(description ? `${word}\t${description}` : word);
    }
  });
}

/** None outside a project. A folder under specs/ can have any name, and a shell would insert it unquoted. */
function knownFeatures(): Promise<string[]> {
  return openHarness().then(async (harness) => (await harness.featureIds()).filter(isFeatureId)).catch(
    () => [],
  );
}
