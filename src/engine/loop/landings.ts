// `loop --land`: lands each feature as it is committed. The same loop makes any repair.
import type { Facts } from "../../core/facts.ts";
import { belowPromise, describeGrade } from "../../core/grades.ts";
import { describeLanding } from "../../views/text/landing.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { land, waitingToLand } from "../landing/land.ts";
import type { FollowUp } from "./follow_ups.ts";

export function landings(
  project: Project,
  signal: AbortSignal,
  onNotice?: (message: string) => void,
): FollowUp {
  return {
    wish(facts) {
      const [short] = belowPromise(facts);
      if (short) {
        onNotice?.(`${facts.id} is left for you, since its plan promised more: ${describeGrade(short)}`);
      }
      return short || facts.progress.isLandingWanted
        ? []
        : [{ type: "landing_wanted", by: currentUser(project) }];
    },
    async carryOut(ids) {
      const among = await waitingToLand(project, isWanted, { among: ids });
      if (among.length === 0) return {};
      const reopened: string[] = [];
      // A copy, so that one config holds for the whole of a landing.
      const { landings } = await land({ ...project }, "all", {
        among,
        isWanted,
        signal,
        onProgress: onNotice,
        repair: (id) => Promise.resolve(void reopened.push(id)),
      });
      const settled = landings.filter(({ feature }) => !reopened.includes(feature));
      for (const landing of settled) onNotice?.(describeLanding(landing));
      return { refused: settled.filter(({ how }) => how === "left").map(({ feature }) => feature) };
    },
  };
}

function isWanted(facts: Facts): boolean {
  return !!facts.progress.isLandingWanted && belowPromise(facts).length === 0;
}
