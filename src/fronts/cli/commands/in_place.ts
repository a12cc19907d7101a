// The commands by which an agent runs a feature in the user's checkout, holding no rule in its own prompt.
import { HarnessError } from "../../../core/error.ts";
import type { Entry } from "../../../core/events.ts";
import type { Facts } from "../../../core/facts.ts";
import { REPLY_LIMIT } from "../../../core/limits.ts";
import { type Track, TRACKS } from "../../../core/stages/tracks.ts";
import { oneLine, plural } from "../../../core/text.ts";
import { type Harness, openHarness } from "../../../engine/harness/harness.ts";
import type { Asker, Directions } from "../../../engine/in_place/next.ts";
import { exists } from "../../../exec/system/files.ts";
import { notice, report } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { narrate } from "../../../views/narration.ts";
import { describeDirections } from "../../shared/directions_text.ts";
import type { Command, Json } from "../command.ts";
import type { Fronts } from "../fronts.ts";
import { readInput } from "../input.ts";
import { quickTermsOf, repeatable, type TermFlags, withTermFlags } from "../term_flags.ts";

export function addCommands(program: Command, fronts: Fronts): void {
  const use = program.command("use [id]")
    .description("make a feature active in this checkout, on its own branch")
    .example("use --new 'add order cancellation'")
    .example("use add-order-cancellation")
    .example("use --new 'fix the date format' --track quick --allow src/dates/ --check 'npm test'")
    .option("--new <request>", "start a feature from this request")
    .option("--id <id>", "the new feature's id; by default it is made from the request")
    .choice("--track <track>", "the new feature's stages", Object.keys(TRACKS))
    .json();
  withTermFlags(use, "For a quick task, each of which may be repeated:")
    .action(runUse);

  program.command("clear")
    .description("set the active feature aside; `use` or the loop can finish it")
    .example("clear")
    .option("--keep", "leave its changes in the checkout, and stay on its branch")
    .json()
    .action(runClear);

  program.command("next")
    .description("run the active feature up to its next agent or question, and say what to do")
    .example("next")
    .json()
    .action(async (flags) => void await direct(flags, (harness, asker) => harness.next(asker)));

  program.command("submit [file]")
    .description("hand in an agent's reply, from a host with no hooks")
    .example("submit --task api reply.md")
    .option(
      "--task <id>",
      "the task, or the role before there are tasks; needed if several replies are awaited",
    )
    .json()
    .action(runSubmit);

  program.command("complete")
    .description("commit the active feature, once it is checked and reviewed")
    .example("complete")
    .option("--commit", "commit a quick task too; otherwise it is only checked")
    .option("--note <text>", "add a remark to a quick task's record, labelled as self-reported", repeatable)
    .json()
    .action(runComplete);

  program.command("mcp")
    .description("serve the pipeline as MCP tools, over stdio; `init` registers this")
    .example("mcp")
    .action(fronts.serveMcp);

  // Here for the help alone: src/main.ts serves an event without loading this parser.
  program.command("hook <event>")
    .description(
      "serve one Claude Code hook event, or git's pre-commit; the lines that `init` writes call this",
    )
    .example("hook pre-tool-use < payload.json");
}

async function runUse(
  id: string | undefined,
  flags: Json & TermFlags & { new?: string; id?: string; track?: Track },
): Promise<void> {
  if ((id === undefined) === (flags.new === undefined)) {
    throw new HarnessError("usage", "Give either a feature's id or --new with a request", {
      hint: "For example: agent-harness use --new 'add order cancellation'",
    });
  }
  const harness = await openHarness();
  const used = id === undefined
    ? await harness.useNew(flags.new ?? "", clientSession(), {
      id: flags.id,
      track: flags.track,
      quick: quickTermsOf(flags),
    })
    : await harness.use(id, clientSession());
  const { base } = (await harness.readFacts(used.feature)).progress;
  report(flags, used, ({ feature, branch, held }) =>
    [
      `Feature ${feature} is active, on branch ${branch}${base.ref === branch ? "" : `, from ${base.ref}`}.`,
      ...held.length > 0 ? [`These uncommitted files stay out of it: ${oneLine(held.join(", "), 300)}`] : [],
      "Now run: agent-harness next",
    ].join("\n"));
}

async function runClear(flags: Json & { keep?: boolean }): Promise<void> {
  report(flags, await (await openHarness()).clear(flags), ({ feature, head, withdrawn }) =>
    [
      `Cleared ${feature}. The checkout is on ${head}.`,
      ...withdrawn.length > 0
        ? [`Its changes to ${plural(withdrawn.length, "file")} left the checkout, and are kept.`]
        : [],
      `To go on with it: agent-harness use ${feature}, or agent-harness loop`,
    ].join("\n"));
}

async function runComplete(flags: Json & { commit?: boolean; note?: string[] }): Promise<void> {
  const options = { commit: flags.commit, notes: flags.note };
  const directions = await direct(flags, (harness, asker) => harness.complete(asker, options));
  if (directions && directions.stage !== "committed" && directions.stage !== "completed") Deno.exitCode = 1;
}

async function runSubmit(file: string | undefined, flags: Json & { task?: string }): Promise<void> {
  const harness = await openHarness();
  const taken = await harness.submitChecked(await readReply(file), flags.task);
  report(flags, taken, ({ role, problems }) =>
    [
      problems.length === 0 ? `Took the ${role}'s reply.` : `The ${role}'s reply cannot be used:`,
      ...problems.map((problem) => `  ${problem}`),
      "Now run: agent-harness next",
    ].join("\n"));
}

async function direct(
  flags: Json,
  ask: (harness: Harness, asker: Asker) => Promise<Directions>,
): Promise<Directions | undefined> {
  const harness = await openHarness();
  using stop = interruption();
  try {
    const directions = await ask(harness, { session: clientSession(), signal: stop.signal, onEntry });
    report(flags, directions, () => describeDirections(directions, harness.root));
    return directions;
  } catch (error) {
    if (!stop.exitCode) throw error;
    Deno.exitCode = stop.exitCode;
  }
}

function onEntry(entry: Entry, facts: Facts): void {
  // The directions say both of these.
  const line = entry.type === "parked" || entry.type === "gated" ? undefined : narrate(entry, facts);
  if (line) notice(line);
}

async function readReply(file = "-"): Promise<string> {
  const isPiped = file === "-";
  if (isPiped ? !Deno.stdin.isTerminal() : exists(file)) return await readInput(file, REPLY_LIMIT);
  throw new HarnessError("usage", isPiped ? "There is no reply on stdin" : `There is no file ${file}`, {
    hint: "For example: agent-harness submit < reply.md",
  });
}

/** Claude Code gives its commands the id that its hooks get. */
function clientSession(): string | undefined {
  return Deno.env.get("CLAUDECODE") === "1" ? Deno.env.get("CLAUDE_CODE_SESSION_ID") ?? "unknown" : undefined;
}
