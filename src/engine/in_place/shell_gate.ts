// Rules on a shell command: a commit, a person's command, or a plain write to a control file.
import { DENIED_COMMANDS, DENIED_GIT_COMMANDS } from "../../agents/commands.ts";
import { RUN } from "../../core/hint.ts";
import { oneLine } from "../../core/text.ts";
import { footprintGate } from "../../core/write_gates.ts";
import { type Argument, pathOf } from "../../exec/shell/commands.ts";
import { discardedBy, writtenPaths } from "../../exec/shell/effects.ts";
import {
  commitOptions,
  COMMITTING_VERBS,
  type GitCall,
  opensPullRequest,
  type ReadCommand,
} from "../../exec/shell/git_calls.ts";
import { checkoutAround, pathWithin } from "../../exec/system/paths.ts";
import type { Binding, Guard } from "../feature/binding.ts";
import { refused, type Ruling, type ToolCall } from "../feature/rulings.ts";
import { ruleOnControlFile } from "./write_gate.ts";

const PERSONS = "abandon answer approve clear confirm land reject requeue revise uninstall".split(" ");
const ORCHESTRATORS = ["use", "amend", "version", "next", "submit", "complete"];
const MAKES_NO_COMMIT = ["--dry-run", "--help", "-h", "--short", "--porcelain", "--long"];

export async function ruleOnCommands(
  guard: Guard | Binding,
  use: ToolCall,
  commands: ReadCommand[],
): Promise<Ruling | undefined> {
  const isHere = (dir: string | undefined): boolean =>
    dir === undefined || checkoutAround(dir) === guard.root;
  const shipping = commands.filter((command) =>
    command.git
      ? isHere(command.git.dir) && ships(command.git, use)
      : opensPullRequest(command) && isHere(command.cwd)
  );
  const rulings = [
    ...commands.flatMap(writtenPaths).flatMap((file) => pathWithin(guard.root, file) ?? [])
      .map((path) => ruleOnControlFile(guard, use, path)),
    ...use.by === "subagent" ? commands.map((command) => ruleOnSubagent(guard, use, command)) : [],
    ...commands.map((command) => ruleOnHarness(guard, use, command)),
  ].filter((ruling) => ruling !== undefined);
  return rulings.find(({ decision }) => decision === "refused") ??
    await ruleOnShipping(guard, use, commands, shipping) ?? rulings[0];
}

function ruleOnSubagent(guard: Guard, { calls }: ToolCall, command: ReadCommand): Ruling | undefined {
  const spelt = spell(command);
  if (DENIED_COMMANDS.some((denied) => `${spelt} `.startsWith(`${denied} `))) {
    return refused({
      rule: "commit",
      evidence: `An agent may not run \`${spelt}\`, which ships unreviewed work`,
      next: "give your reply",
    });
  }
  // In one of the loop's clones there is only the agent's own work to lose.
  const { git } = command;
  if (guard.rulings || !git || (git.dir !== undefined && checkoutAround(git.dir) !== guard.root)) {
    return undefined;
  }
  const isOwn = (target: Argument): boolean => {
    const file = pathOf(target, git.dir);
    const path = file && pathWithin(guard.root, file);
    // A tester's patterns also match the user's own tests.
    return !!path && !footprintGate(calls.filter(({ task }) => task), path);
  };
  const discarded = discardedBy(git);
  if (!discarded || (discarded.length > 0 && discarded.every(isOwn))) return undefined;
  return refused({
    rule: "footprint",
    evidence: `\`${spelt}\` could discard the user's uncommitted work, or another task's`,
    next: "name only files in your own footprint, or undo your change by editing",
  });
}

function ships({ verb, args }: GitCall, { by }: ToolCall): boolean {
  if (verb === undefined) return true;
  if (verb === "commit") return !MAKES_NO_COMMIT.some((flag) => commitOptions(args).flags.has(flag));
  if (/^(?:--abort|--quit|--help|-h|list|show)$/.test(args[0]?.value ?? "")) return false;
  return (by === "subagent" ? DENIED_GIT_COMMANDS : COMMITTING_VERBS).includes(verb);
}

async function ruleOnShipping(
  guard: Guard,
  use: ToolCall,
  commands: ReadCommand[],
  shipping: ReadCommand[],
): Promise<Ruling | undefined> {
  const [first] = shipping;
  if (!first) return undefined;
  if (use.by !== "subagent") {
    (await import("../../exec/system/short_run.ts")).expectFewParses();
    const refusal = await (await import("./commit_gate.ts")).gateCommands(guard.root, commands, shipping);
    return refusal && refused(refusal);
  }
  return refused({
    rule: "commit",
    evidence: `An agent may not run \`${
      spell(first)
    }\`: the harness commits, once the whole change is reviewed`,
    next: "leave your changes in the working files, and give your reply",
  });
}

function ruleOnHarness(
  guard: Guard | Binding,
  { by }: ToolCall,
  command: ReadCommand,
): Ruling | undefined {
  const words = command.args.map(({ value }) => value);
  if (command.program !== "agent-harness" || words.includes("--help") || words.includes("-h")) {
    return undefined;
  }
  const [verb = "", object] = words.filter((word) => !word.startsWith("-"));
  const isPersons = PERSONS.includes(verb) || verb === "version" && object === "ack-deps" ||
    words.includes("--force") || words.includes("--auto-approve") || command.args[0]?.isKnown === false;
  const spelt = spell(command);
  if (by === "subagent" && (isPersons || ORCHESTRATORS.includes(verb))) {
    return refused({
      rule: "role",
      evidence: `\`${spelt}\` is not a subagent's to run`,
      next: "do your own step, and give your reply",
    });
  }
  const isHosted = "dir" in guard && guard.session === undefined;
  if (verb === "submit" && !isHosted || verb === "hook") {
    const evidence =
      "A reply counts only from the subagent that was dispatched for it, and its hook hands it in";
    return refused({ rule: "verdict", evidence, next: RUN.next });
  }
  if (!isPersons) return undefined;
  return {
    decision: "asked",
    rule: "person",
    evidence: `\`${spelt}\` is a person's decision`,
    next: "the user allows it here, or runs it in a terminal",
  };
}

function spell({ program, args }: ReadCommand): string {
  return oneLine([program, ...args.map(({ value }) => value)].join(" "), 200);
}
