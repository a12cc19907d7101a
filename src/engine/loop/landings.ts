// `loop --land`: lands each feature as it is committed. The same loop makes any repair.
import type { Facts } from "../../core/facts.ts";
import { belowPromise, describeGrade } from "../../core/grades.ts";
import { describeLanding, type Landing } from "../../views/text/landing.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { land, waitingToLand } from "../landing/land.ts";
import type { FollowUp } from "./follow_ups.ts";

/** A lander that dies loses its whole batch, so a backlog in one piece might never land. */
const MOST_AT_ONCE = 20;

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
      const waiting = await waitingToLand(project, isWanted, { among: ids });
      const reopened: string[] = [];
      let left: Landing[] = [];
      while (waiting.length > 0) {
        // A copy, so that one config holds for the whole of a landing.
        const { landings } = await land({ ...project }, "all", {
          // What was left may build on one of these.
          among: [...left.map(({ feature }) => feature), ...waiting.splice(0, MOST_AT_ONCE)],
          isWanted,
          signal,
          onProgress: onNotice,
          repair: (id) => Promise.resolve(void reopened.push(id)),
        });
        const settled = landings.filter(({ feature }) => !reopened.includes(feature));
        left = settled.filter(({ how }) => how === "left");
        for (const each of settled) if (!left.includes(each)) onNotice?.(describeLanding(each));
      }
      // Under `watch`, a refusal is told as a fault, and so only once.
      for (const each of watch ? [] : left) onNotice?.(describeLanding(each));
      return { refused: left.map(({ feature, reason = "", hint }) => ({ feature, message: reason, hint })) };
    },
  };
}

function isWanted(facts: Facts): boolean {
  return !!facts.progress.isLandingWanted && belowPromise(facts).length === 0;
}
