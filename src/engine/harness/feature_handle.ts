// What a front has of one feature. An operation is a function that takes a `Feature` first, listed here.
import type { Feature } from "../feature/feature.ts";
import { bind, type Bound, from } from "./lazy.ts";

const OPERATIONS = {
  /** Catches up with what was done to it in any other way. */
  refresh: async (feature: Feature): Promise<void> => void await feature.refresh(),
  ...from(() => import("../decisions/yes_or_no.ts"), "approve", "reject"),
  ...from(() => import("../decisions/decisions.ts"), "answer", "requeue", "abandon"),
  ...from(() => import("../decisions/architecture.ts"), "discussArchitecture"),
  ...from(() => import("../decisions/amend.ts"), "amend"),
  ...from(() => import("../interview/interview.ts"), "resumeInterview"),
  ...from(() => import("../schedule.ts"), "schedule"),
  ...from(() => import("../decisions/revise.ts"), "revise"),
  ...from(() => import("../decisions/dismiss.ts"), "dismiss"),
  ...from(() => import("../landing/reopen.ts"), "mend"),
  ...from(() => import("../landing/land.ts"), "markLanded"),
  ...from(() => import("../landing/pull_request.ts"), "publish"),
  ...from(() => import("../landing/remote.ts"), "takeInPushes", "unpublished"),
  ...from(() => import("./reading.ts"), "difference"),
  ...from(() => import("./patches.ts"), "acceptedPatch", "patchSoFar", "abandonedPatch"),

  ...from(() => import("../decisions/dependencies.ts"), "baselineDependencies"),
  ...from(
    () => import("../in_place/version_actions.ts"),
    "bumpNow",
    "currentTree",
    "liveVersionStatus",
    "recordedVersionStatus",
    "snapshotNow",
  ),

  ...from(() => import("../calls/drafts.ts"), "storeDraft"),
  ...from(() => import("./hosting.ts"), "addNotes", "noteRelayed", "designBrief", "graphMatches"),
};

/** As of when it was opened, or of the last operation on it. */
type View = Pick<Feature, "id" | "exists" | "folder" | "facts" | "entries" | "liveLog">;

export interface FeatureHandle extends View, Bound<typeof OPERATIONS> {}

export function handleOf(feature: Feature): FeatureHandle {
  return {
    ...bind(feature, OPERATIONS),
    id: feature.id,
    folder: feature.folder,
    get exists() {
      return feature.exists;
    },
    facts: () => feature.facts(),
    entries: () => feature.entries(),
    liveLog: (name) => feature.liveLog(name),
  };
}
