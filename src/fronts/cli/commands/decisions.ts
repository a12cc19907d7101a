// A person's decisions on a feature.
import { describeBudget, spendOf } from "../../../core/budget.ts";
import { chainFolder } from "../../../core/chain.ts";
import { plannedTasks, setupOf, signedChecks } from "../../../core/facts.ts";
import { describeProof, proofFor } from "../../../core/proofs.ts";
import { describeScope } from "../../../core/terms.ts";
import { describeFinding } from "../../../core/verdict.ts";
import type { Subject } from "../../../engine/decisions/yes_or_no.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import { openHarness } from "../../../engine/harness/harness.ts";
import type { FeatureStatus } from "../../../engine/status.ts";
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

interface ConfirmFlags extends Json {
  refuse?: string;
  diff?: boolean;
  approver?: string;
}

const SUBJECTS: Record<Subject, { name: string; author: string; approved: string }> = {
  plan: { name: "plan", author: "The planner", approved: "Approved" },
  architecture: { name: "architecture", author: "The architect", approved: "Signed off" },
  confirmation: { name: "change", author: "A developer", approved: "Confirmed" },
  dependencies: { name: "dependency changes", author: "A developer", approved: "Accepted" },
};

export function addCommands(program: Command): void {
  program.command("approve <id>")
    .description("say yes to what a feature waits on: its plan, architecture, dependencies or change")
    .example("approve add-order-cancellation --max-cost 5")
    .option("--budget <tokens>", "the most tokens that the feature may spend in all", wholeNumber)
    .option("--max-cost <usd>", "the most dollars that it may spend in all", dollars)
    .option("--approver <name>", "who signs; by default git's user.name")
    .option("--force", "approve though the requirements have gaps, on the record")
    .json()
    .action((id: string, flags: ApproveFlags) =>
      decide(id, flags, (feature) => approveAndDescribe(feature, flags))
    );

  program.command("reject <id> <feedback...>")
    .description("say no to what a feature waits on, with your feedback")
    .example('reject add-order-cancellation "keep the API as it is"')
    .option("--architecture", "send back the architecture that the plan rests on")
    .json()
    .action((id: string, words: string[], flags: Json & { architecture?: boolean }) =>
      decide(id, flags, async (feature) => {
        const feedback = words.join(" ");
        if (flags.architecture) await feature.rejectArchitecture(feedback);
        const subject = flags.architecture ? "architecture" : await feature.reject(feedback);
        return () =>
          `Rejected the ${SUBJECTS[subject].name} of ${id}. ${SUBJECTS[subject].author} gets your feedback`;
      })
    );

  program.command("confirm <id>")
    .description("let a strict feature's reviewed change be committed, or send it back")
    .example('confirm add-order-cancellation --refuse "log each refund"')
    .option("--refuse <feedback>", "reopen the work with this feedback, and fresh retries")
    .exclusive("--diff", "print the change, and decide nothing", "refuse")
    .option("--approver <name>", "who decides; by default git's user.name")
    .json()
    .action((id: string, flags: ConfirmFlags) =>
      flags.diff ? showChange(id, flags) : decide(id, flags, async (feature) => {
        await feature.confirm({ by: flags.approver, refusal: flags.refuse });
        return () =>
          flags.refuse === undefined ? `Confirmed ${id}` : `Reopened ${id}. A developer gets your feedback`;
      })
    );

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
          return () => findings.map((finding) => `Dismissed: ${describeFinding(finding)}`).join("\n");
        }
        await feature.answer(words.join(" "));
        return () => `Added the answer to ${chainFolder(id)}discovery.md, and requeued ${id}`;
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
      await decide(revision.feature, flags, () => () => describeRevision(id, revision));
    });

  program.command("requeue <id>")
    .description("let a parked feature try again, with fresh retries; its work and spend are kept")
    .example("requeue add-order-cancellation")
    .option("--red-base", "go ahead though the checks fail on the base; they must pass in the end")
    .json()
    .action((id: string, flags: Json & { redBase?: boolean }) =>
      decide(id, flags, async (feature) => {
        await feature.requeue(flags);
        return () => `Requeued ${id}`;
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
        return () => `Abandoned ${id}. Its documents stay in ${chainFolder(id)}${work}`;
      })
    );
}

type Describe = (status: FeatureStatus) => string;

async function decide(
  id: string,
  flags: Json,
  act: (feature: FeatureHandle) => Describe | Promise<Describe>,
): Promise<void> {
  const harness = await openHarness();
  const describe = await act(await harness.take(id));
  const status = await harness.readStatus(id);
  report(flags, status, describe);
  if (flags.json) return;
  if (status.question) notice(`It still waits on this: ${status.question.question}`);
  if (status.next) notice(`Next: ${status.next}`);
  if (status.status === "abandoned") await noticeIfLeftOnBranch(harness, status);
}

async function showChange(id: string, flags: Json): Promise<void> {
  const { changeset, patch } = await (await (await openHarness()).take(id)).acceptedPatch();
  report(flags, { changeset, patch }, () => patch.replace(/\n$/, ""));
}

async function approveAndDescribe(feature: FeatureHandle, flags: ApproveFlags): Promise<Describe> {
  const { approver: by, budget, maxCost: maxCostUsd, force } = flags;
  const difference = await feature.difference();
  const subject = await feature.approve({ by, budget, maxCostUsd, force });
  const facts = feature.facts();
  if (subject !== "plan") {
    if (budget ?? maxCostUsd) notice("A budget is set with the plan, so give it again when you approve that");
    return ({ id }) => `${SUBJECTS[subject].approved} the ${SUBJECTS[subject].name} of ${id}`;
  }
  const setup = setupOf(facts);
  const rows = [
    ...plannedTasks(facts).map((task) => ["task", task.id, describeScope(task)]),
    ...(facts.chain.discovery?.criteria ?? []).map((
      { id },
    ) => ["proof", id, describeProof(proofFor(facts, id))]),
    ...signedChecks(facts).map(({ name, command }) => ["check", name, command]),
    ...setup ? [["set-up", "", setup.command]] : [],
  ];
  const forced = facts.progress.approval?.forced.map((problem) => `Overridden: ${problem}`).join("\n");
  return ({ id, budget }) =>
    paragraphs([
      difference,
      `Approved ${id}, with a budget of ${describeBudget(budget, spendOf(facts.progress))}\n${
        table(rows, "  ")
      }`,
      forced,
    ]);
}
