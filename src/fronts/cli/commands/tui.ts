// The commands that open the terminal UI. Ink is loaded only once there is a terminal to draw on.
import { HarnessError } from "../../../core/error.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import { notice } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import type { UiOpening } from "../../shared/screens.ts";
import type { Command } from "../command.ts";
import type { Fronts } from "../fronts.ts";
import { isInteractive } from "../terminal.ts";

export function addCommands(program: Command, fronts: Fronts): void {
  program.command("tui")
    .description("open the terminal UI, as the bare command does")
    .example("tui").action(() => {
      assertTerminal("The terminal UI", "agent-harness status");
      return show(fronts);
    });

  program.command("interview [idea...]")
    .description("turn an idea into requirements, one question at a time, and queue it")
    .example('interview "let customers cancel an order"')
    .example("interview --resume let-customers-cancel-an-order")
    .option("--resume <id>", "go on with an unfinished interview")
    .action(async (words: string[], { resume }: { resume?: string }) => {
      if (resume !== undefined && words.length > 0) {
        throw new HarnessError("usage", "Give either an idea or --resume, not both");
      }
      assertTerminal("An interview", 'agent-harness queue add "<request>"');
      await show(fronts, { resume, idea: words.join(" ") });
    });
}

function assertTerminal(what: string, instead: string): void {
  if (isInteractive()) return;
  throw new HarnessError("usage", `${what} needs a terminal`, { hint: `Without one, use: ${instead}` });
}

async function show(fronts: Fronts, interview?: UiOpening["interview"]): Promise<void> {
  using stop = interruption();
  const { interview: unfinished, isLooping } = await fronts.showUi(await openHarness(), {
    signal: stop.signal,
    interview,
  });
  Deno.exitCode = stop.exitCode ?? 0;
  if (stop.signal.aborted) return;

  if (unfinished) notice(`The interview is saved. To go on: agent-harness interview --resume ${unfinished}`);
  if (isLooping) notice("The loop goes on in the background. To watch or stop it: agent-harness");
}
