// Work in place leaves the checkout on the feature's branch, where the next feature would start unnoticed.
import { shellWord } from "../../core/text.ts";
import { headOf } from "../../engine/in_place/branch.ts";
import type { Project } from "../../engine/feature/project.ts";
import type { FeatureStatus } from "../../engine/status.ts";
import { notice } from "./output.ts";

export async function noticeIfLeftOnBranch(project: Project, status: FeatureStatus): Promise<void> {
  const { branch } = status;
  const back = status.landed ?? status.base.ref;
  if (back === branch || await headOf(project.repository.root) !== branch) return;
  notice(
    `The checkout is still on ${branch}, where a new feature would start. To leave: git checkout ${
      shellWord(back)
    }`,
  );
}
