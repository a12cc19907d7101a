// The tester's proofs. A file joins the commit if it fails on the base and passes on the change; one that fails goes to the reviewer.
import type { Dispute } from "../../core/events.ts";
import { NO_TESTS, without } from "../../core/tester.ts";
import { oneLine } from "../../core/text.ts";
import type { Feature } from "../feature/feature.ts";
import type { Checkout } from "../workspaces/checkout.ts";
import { withoutTests } from "../workspaces/trees.ts";
import type { Evidence, Trial } from "./evidence.ts";
import { clearOf } from "./tester_names.ts";
import { tryProofs } from "./try_proofs.ts";

const MOST_DISPUTES = 10;

export const testersProofs: Evidence = { source: "proofs", isFinal: true, gather };

async function gather(trial: Trial): Promise<[]> {
  const { feature, feature: { snapshots }, facts: { progress }, room, own, checked } = trial;
  const { written, joined, wasSeen } = progress.tester;
  if (!written || written.files.length + joined.files.length === 0) return [];
  const { tests, original } = await clearOf(snapshots, own, written);
  const all = await snapshots.overlay(own, tests.files);
  const tried = await tryProofs(room, tests.proofs, { base: progress.base.tree, changeset: all });

  const joining = without(tests, tried.filter(({ isSound }) => !isSound).flatMap(({ proof }) => proof.tests));
  trial.changeset = await snapshots.overlay(own, joining.files);
  const tree = await snapshots.overlay(await withoutTests(feature, progress.accepted), joining.files);
  trial.events.push({ type: "tests_joined", ...joining, tree });
  checked.proofs = tried.map(({ proof, result }) => ({
    ...result,
    ...result.proven && !joining.proofs.includes(proof) &&
      { proven: false, outcome: "shares its file with one that does not hold" },
    by: "tester",
    blind: written.blind && !wasSeen,
    // It may quote the test, and a developer is shown what the checks printed.
    output: "",
  }));
  const disputes = tried.flatMap(({ proof, failing }) =>
    failing.slice(0, MOST_DISPUTES).map(({ name, status, message }): Dispute => ({
      kind: "tester",
      test: status === "broken" || !name ? `the test of ${proof.criteria.join(", ")}` : name,
      files: proof.tests.map((path) => original.get(path) ?? path),
      outcome: `${status === "broken" ? "does not load" : "fails"}${
        message ? `: ${oneLine(message, 500)}` : ""
      }`,
    }))
  );
  checked.disputes = [
    ...new Map(disputes.map((dispute) => [dispute.files + dispute.test, dispute])).values(),
  ];
  return [];
}

/** Takes the tester's files back out of the feature's tree, and of the checkout. */
export async function withdrawTests(feature: Feature, checkout?: Checkout): Promise<void> {
  const { accepted } = feature.facts().progress;
  const tree = await withoutTests(feature, accepted);
  await checkout?.take(await feature.snapshots.changes(accepted, tree));
  await feature.record({ type: "tests_joined", ...NO_TESTS, tree });
}
