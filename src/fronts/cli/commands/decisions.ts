// A person's decisions on a feature.
import { allowanceOf, describeBudget, spendOf } from "../../../core/budget.ts";
import { chainFolder } from "../../../core/chain.ts";
import { type Facts, plannedTasks, setupOf, signedChecks } from "../../../core/facts.ts";
import { describeProof, proofFor } from "../../../core/proofs.ts";
import { describeScope } from "../../../core/terms.ts";
import { describeFinding } from "../../../core/verdict.ts";
import type { Subject } from "../../../engine/decisions/yes_or_no.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import { notice, report, table } from "../../../exec/system/output.ts";
import { dollars, wholeNumber } from "../../shared/options.ts";
import { describeRevision, paragraphs } from "../../shared/status_text.ts";
import type { Command, Json } from "../command.ts";
import { noticeIfLeftOnBranch } from "../left_on_branch.ts";

interface ApproveFlags extends Json {
  budget?: number;
  maxCost?: number;
  approver?: string;
  force?: boolean;
}

interface ConfirmFlags extends ApproveFlags {
  refuse?: string;
  diff?: boolean;
}

export function addCommands(program: Command): void {
  program.command("approve <id>")
    .description("say yes to what a feature waits on: its plan, architecture, dependencies or change")
    .example("approve add-order-cancellation --max-cost 5")
    .option("--budget <tokens>", "the most tokens that the feature may spend in all", wholeNumber)
    .option("--max-cost <usd>", "the most dollars that it may spend in all", dollars)
    .option("--approver <name>", "who signs; by default git's user.name")
    .option("--force", "approve though the requirements have gaps, on the record")
    .json()
    .action((id: string, flags: ApproveFlags) => approve(id, flags));

  program.command("reject <id> <feedback...>")
    .description("say no to what a feature waits on, with your feedback")
    .example('reject add-order-cancellation "keep the API as it is"')
    .option("--architecture", "send back the architecture that the plan rests on")
    .json()
    .action((id: string, words: string[], flags: Json & { architecture?: boolean }) =>
      reject(id, words.join(" "), flags, flags.architecture ? "architecture" : undefined)
    );

  program.command("confirm <id>")
    .description("approve or reject a strict feature's reviewed change, and nothing else")
    .example('confirm add-order-cancellation --refuse "log each refund"')
    .option("--refuse <feedback>", "reopen the work with this feedback, and fresh retries")
    .exclusive("--diff", "print the change, and decide nothing", "refuse")
    .option("--approver <name>", "who decides; by default git's user.name")
    .json()
    .action((id: string, flags: ConfirmFlags) => {
      if (flags.diff) return showChange(id, flags);
      if (flags.refuse !== undefined) return reject(id, flags.refuse, flags, "confirmation");
      return approve(id, flags, "confirmation");
    });

  program.command("answer <id> [text...]")
    .description("answer a parked feature's question, and requeue it")
    .example('answer add-order-cancellation "refund in full"')
    .example("answer add-order-cancellation --dismiss F1")
    .option(
      "--dismiss <finding>",
      "overrule a finding, on the record; may be repeated",
      (name, names: string[] = []) => [...names, ...name.split(",")],
    )
    .json()
    .action((id: string, words: string[], flags: Json & { dismiss?: string[] }) =>
      decide(id, flags, async (feature) => {
        if (flags.dismiss) {
          const findings = await feature.dismiss(flags.dismiss, { reason: words.join(" ") });
          return findings.map((finding) => `Dismissed: ${describeFinding(finding)}`).join("\n");
        }
        await feature.answer(words.join(" "));
        return `Added the answer to ${chainFolder(id)}discovery.md, and requeued ${id}`;
      })
    );

  program.command("revise <id> <text...>")
    .description(
      "ask for a change, at any stage: before the plan, while it is built, or once it is committed or landed",
    )
    .example('revise add-order-cancellation "refund the shipping too"')
    .json()
    .action(async (id: string, words: string[], flags: Json) => {
      const feature = await (await openHarness()).take(id, { orLanded: true });
      const revision = await feature.revise(words.join(" "));
      await decide(revision.feature, flags, () => describeRevision(id, revision));
    });

  program.command("requeue <id>")
    .description("let a parked feature try again, with fresh retries; its work and spend are kept")
    .example("requeue add-order-cancellation")
    .option("--red-base", "go ahead on a base whose checks fail; only those tests may still fail")
    .json()
    .action((id: string, flags: Json & { redBase?: boolean }) =>
      decide(id, flags, async (feature) => {
        await feature.requeue(flags);
        return `Requeued ${id}`;
      })
    );

  program.command("abandon <id>")
    .description("close a feature without a commit")
    .example("abandon add-order-cancellation")
    .json()
    .action((id: string, flags: Json) =>
      decide(id, flags, async (feature) => {
        await feature.abandon();
        const patch = await feature.abandonedPatch();
        const work = patch ? `, with its work as ${patch}` : "";
        return `Abandoned ${id}. Its documents stay in ${chainFolder(id)}${work}`;
      })
    );
}

async function decide(
  id: string,
  flags: Json,
  act: (feature: FeatureHandle) => string | Promise<string>,
): Promise<void> {
  const harness = await openHarness();
  const said = await act(await harness.take(id));
  const status = await harness.readStatus(id);
  report(flags, status, () => said);
  if (flags.json) return;
  if (status.question) notice(`It still waits on this: ${status.question.question}`);
  if (status.next) notice(`Next: ${status.next}`);
  if (status.status === "abandoned") await noticeIfLeftOnBranch(harness, status);
}

async function showChange(id: string, flags: Json): Promise<void> {
  const { changeset, patch } = await (await (await openHarness()).look(id)).acceptedPatch();
  report(flags, { changeset, patch }, () => patch.replace(/\n$/, ""));
}

function reject(id: string, feedback: string, flags: ApproveFlags, subject?: Subject): Promise<void> {
  return decide(id, flags, async (feature) => {
    const { rejected, ifNo } = await feature.reject(feedback, { by: flags.approver, subject });
    return `${rejected}. ${ifNo}`;
  });
}

function approve(id: string, flags: ApproveFlags, subject?: Subject): Promise<void> {
  const { approver: by, budget, maxCost: maxCostUsd, force } = flags;
  return decide(id, flags, async (feature) => {
    const difference = await feature.difference();
    const words = await feature.approve({ by, budget, maxCostUsd, force, subject });
    const signsPlan = words.subject === "plan" || words.subject === "amendment";
    if (signsPlan) return paragraphs([difference, describeApproval(feature.facts())]);
    if (budget ?? maxCostUsd) notice("A budget is set with the plan, so give it again when you approve that");
    return words.approved;
  });
}

function describeApproval(facts: Facts): string {
  const setup = setupOf(facts);
  const criteria = facts.chain.discovery?.criteria ?? [];
  const rows = [
    ...plannedTasks(facts).map((task) => ["task", task.id, describeScope(task)]),
    ...criteria.map(({ id }) => ["proof", id, describeProof(proofFor(facts, id))]),
    ...signedChecks(facts).map(({ name, command }) => ["check", name, command]),
    ...setup ? [["set-up", "", setup.command]] : [],
  ];
  const forced = facts.progress.approval?.forced.map((problem) => `Overridden: ${problem}`).join("\n");
  const budget = describeBudget(allowanceOf(facts), spendOf(facts.progress));
  return paragraphs([`Approved ${facts.id}, with a budget of ${budget}\n${table(rows, "  ")}`, forced]);
}
