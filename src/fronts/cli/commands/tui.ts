// The commands that open the terminal UI. Ink is loaded only once there is a terminal to draw on.
import type { Command } from "commander";
import { HarnessError } from "../../../core/error.ts";
import { openProject } from "../../../engine/feature/project.ts";
import type { UiOptions } from "../../tui/run.tsx";
import { subcommand } from "../options.ts";
import { notice } from "../output.ts";
import { interruption } from "../signals.ts";
import { isInteractive } from "../terminal.ts";

export function addTuiCommands(program: Command): void {
  subcommand(program, "tui", "open the terminal UI, as the bare command does", "tui").action(() => {
    assertTerminal("The terminal UI", "agent-harness status");
    return show();
  });

  subcommand(
    program,
    "interview [idea...]",
    "turn an idea into requirements, one question at a time, and queue it",
    'interview "let customers cancel an order"',
    "interview --resume let-customers-cancel-an-order",
  )
    .option("--resume <id>", "go on with an unfinished interview")
    .action(async (words: string[], { resume }: { resume?: string }) => {
      if (resume !== undefined && words.length > 0) {
        throw new HarnessError("usage", "Give either an idea or --resume, not both");
      }
      assertTerminal("An interview", 'agent-harness queue add "<request>"');
      const { askForIdea, beginInterview, resumeInterview } = await import("../../tui/actions/interview.ts");
      await show((ui) => {
        if (resume !== undefined) return resumeInterview(ui, resume);
        return words.length > 0 ? beginInterview(ui, words.join(" ")) : askForIdea(ui);
      });
    });
}

function assertTerminal(what: string, instead: string): void {
  if (isInteractive()) return;
  throw new HarnessError("usage", `${what} needs a terminal`, { hint: `Without one, use: ${instead}` });
}

async function show(open?: UiOptions["open"]): Promise<void> {
  using stop = interruption();
  const [project, { runUi }] = await Promise.all([openProject(), import("../../tui/run.tsx")]);
  const { loop, conversation } = await runUi(project, { signal: stop.signal, open });
  Deno.exitCode = stop.exitCode ?? 0;
  if (stop.signal.aborted) return;
  const unfinished = conversation?.interview.feature.id;
  if (unfinished) notice(`The interview is saved. To go on: agent-harness interview --resume ${unfinished}`);
  if (loop.isRunning) notice("The loop goes on in the background. To watch or stop it: agent-harness");
}
