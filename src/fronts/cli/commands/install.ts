// detect, init and uninstall.
import { Option } from "commander";
import { notice, printJson } from "../../../exec/system/output.ts";
import type { InstallOptions } from "../../../tools/install/kits/kit.ts";
import { type Mode, type Target, TARGETS } from "../../../tools/install/layout.ts";
import type { Command, Json } from "../command.ts";
import { offer } from "../offer.ts";

interface InitOptions extends InstallOptions, Json {
  mode?: Mode;
  target: Target;
  yes?: boolean;
}

export function addCommands(program: Command): void {
  withInstallOptions(program.command("detect"))
    .description("show what init would change, and write nothing")
    .example("detect --git-hook")
    .action((dir: string, options: InitOptions) => install(dir, options, true));

  withInstallOptions(program.command("init"))
    .description("set a project up for Claude Code, Codex or Pi, or upgrade that set-up")
    .option("-y, --yes", "do not ask")
    .example("init")
    .example("init --target codex")
    .example("init my-plugin --mode plugin --yes")
    .action((dir: string, options: InitOptions) => install(dir, options, false));

  program.command("uninstall")
    .description("remove what init wrote, keeping specs/ and whatever you changed since")
    .argument("[dir]", "the project or plugin", ".")
    .choice("--target <client>", "only what is installed for this client", TARGETS)
    .option("-y, --yes", "do not ask")
    .json("print the changes as JSON")
    .example("uninstall --yes")
    .action(uninstall);
}

function withInstallOptions(command: Command): Command {
  return command
    .argument("[dir]", "the project, or the folder for a plugin", ".")
    .choice("--mode <mode>", "into the project, or as a plugin", ["local", "plugin"])
    .addOption(
      new Option("--target <client>", "the client to install for").choices(TARGETS).default("claude"),
    )
    .option("--force", "overwrite generated files that you edited, but never the config or rules")
    .option("--print-settings", "print the hook lines and rules, and leave .claude/settings.json alone")
    .option("--deny", "add rules that keep Claude Code from editing the config, rules and settings")
    .option("--git-hook", "also gate commits from git's pre-commit hook")
    .json("print the changes as JSON");
}

async function install(dir: string, options: InitOptions, dryRun: boolean): Promise<void> {
  const { findSite } = await import("../../../tools/install/site.ts");
  const { planInstall } = await import("../../../tools/install/install.ts");
  const { settingsSnippet, SETTINGS_FILE } = await import("../../../tools/install/settings.ts");
  const site = await findSite(dir, options.mode);
  const { draft, next } = await planInstall(site, options.target, options);
  const settings = options.printSettings ? settingsSnippet(site.root, options.deny ?? false) : undefined;
  const isSnippetTheResult = settings !== undefined && !options.json;
  if (isSnippetTheResult) printJson(settings);
  const applied = offer(draft, { ...options, dryRun, planOnStderr: isSnippetTheResult, extra: { settings } });
  if (dryRun && draft.changes.length > 0 && !options.json) {
    notice("Nothing was written. To make these changes, run the same command with init in place of detect");
  }
  if (!applied) return;
  if (settings) notice(`Merge the settings into ${SETTINGS_FILE}, then run: agent-harness doctor`);
  else notice(`Installed. ${next}`);
}

async function uninstall(dir: string, options: Partial<InitOptions>): Promise<void> {
  const { findSite } = await import("../../../tools/install/site.ts");
  const { planUninstall } = await import("../../../tools/install/uninstall.ts");
  if (offer(await planUninstall(await findSite(dir), options.target), options)) notice("Uninstalled");
}
