// Work in place leaves the checkout on the feature's branch, where the next feature would start unnoticed.
import { shellWord } from "../../core/text.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import type { FeatureStatus } from "../../engine/status.ts";
import { currentBranch } from "../../exec/git/commit.ts";
import { notice } from "../../exec/system/output.ts";

export async function noticeIfLeftOnBranch(harness: Harness, status: FeatureStatus): Promise<void> {
  const { branch } = status;
  const back = status.landed ?? status.base.ref;
  if (back === branch || await currentBranch(harness.root) !== branch) return;
  notice(
    `The checkout is still on ${branch}, where a new feature would start. To leave: git checkout ${
      shellWord(back)
    }`,
  );
}
