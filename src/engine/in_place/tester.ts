// The tester in the user's own checkout. It goes first, and its files are gone before a developer starts.
import { join } from "node:path";
import { NO_TESTS } from "../../core/tester.ts";
import { readText } from "../../exec/system/files.ts";
import { MANIFESTS } from "../../tools/install/layout.ts";
import { isTestersFile } from "../calls/tests.ts";
import type { Binding } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import type { Checkout } from "../workspaces/checkout.ts";

/** Takes out the test files that are new since `shown`, whether or not the reply was of use. */
export async function hideTests(checkout: Checkout, shown: string): Promise<void> {
  const { feature, feature: { snapshots } } = checkout;
  const tree = await checkout.snapshot();
  const named = feature.facts().progress.tester.written?.files.map(({ path }) => path) ?? [];
  const files = (await snapshots.changes(shown, tree)).filter((change) =>
    isTestersFile(feature, change, named)
  );
  if (files.length === 0) return;
  await snapshots.keep(tree, feature.facts().progress.base.commit);
  await checkout.apply(files.map((file) => ({ ...file, mode: "000000" })));
}

/** A kit that an earlier release installed has no such agent for the client to dispatch. */
export function lacksTester({ root, session }: Binding): boolean {
  return session !== undefined && readText(join(root, MANIFESTS.claude))?.includes("agents/tester") === false;
}

export async function skipTester(feature: Feature): Promise<void> {
  await feature.record(
    {
      type: "warned",
      message: "No tester is installed, so no criterion can be proven. Run agent-harness init",
    },
    { type: "tests_written", ...NO_TESTS, isolated: false, blind: false },
  );
}
