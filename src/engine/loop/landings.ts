// `loop --land`: lands each feature as it is committed. The same loop makes any repair.
import type { Facts } from "../../core/facts.ts";
import { belowPromise, describeGrade } from "../../core/grades.ts";
import { describeLanding } from "../../views/text/landing.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { land, waitingToLand } from "../landing/land.ts";
import type { FollowUp } from "./follow_ups.ts";

export function landings(
  project: Project,
  { signal, onNotice, watch }: { signal: AbortSignal; onNotice?(message: string): void; watch?: boolean },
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
      const left = settled.filter(({ how }) => how === "left");
      // Under `watch`, a refusal is told as a fault, and so only once.
      for (const each of settled) if (!watch || !left.includes(each)) onNotice?.(describeLanding(each));
      return { refused: left.map(({ feature, reason = "", hint }) => ({ feature, message: reason, hint })) };
    },
  };
}

function isWanted(facts: Facts): boolean {
  return !!facts.progress.isLandingWanted && belowPromise(facts).length === 0;
}
