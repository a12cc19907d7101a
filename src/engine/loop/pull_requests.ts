// `loop --pr`: opens each feature's pull request as it is committed.
import { type Feature, openFeature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { publish } from "../landing/pull_request.ts";
import { type Fault, faultOf } from "./fault.ts";
import type { FollowUp } from "./follow_ups.ts";

export function pullRequests(project: Project, signal: AbortSignal, onEntry: Feature["onEntry"]): FollowUp {
  return {
    wish: ({ progress }) => progress.pullRequest ? [] : [{ type: "pull_request", url: null }],
    async carryOut(ids) {
      const faults: Fault[] = [];
      for (const id of ids) {
        try {
          const feature = await openFeature(project, id);
          feature.onEntry = onEntry;
          if (feature.facts().progress.pullRequest) await publish(feature, signal);
        } catch (error) {
          faults.push(faultOf(error, id));
        }
      }
      return { faults };
    },
  };
}
