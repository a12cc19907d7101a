// The one door for the fronts and mod.ts. An operation is a function that takes a `Project` first, listed here.
import type { Config } from "../../core/config.ts";
import { openProject, type Project } from "../feature/project.ts";
import { type FeatureHandle, handleOf } from "./feature_handle.ts";
import { bind, type Bound, from, lazy } from "./lazy.ts";

const features = from(() => import("../catalog.ts"), "readFeature", "takeFeature");
const starting = from(() => import("../start.ts"), "startFeature");
const hosting = from(() => import("./hosting.ts"), "takeUp");

const OPERATIONS = {
  // These give one feature: to look at, to act on, new, and as the one that the caller works on in place.
  look: handled(features.readFeature),
  take: handled(features.takeFeature),
  add: handled(starting.startFeature),
  takeUp: handled(hosting.takeUp),

  ...from(() => import("../catalog.ts"), "featureIds", "readFacts"),
  ...from(() => import("../status.ts"), "readStatus"),
  ...from(() => import("./validate.ts"), "validate"),
  ...from(() => import("./reading.ts"), "readStatuses", "readOutcomes", "knownFacts"),
  ...from(() => import("../feature/calibration.ts"), "calibrationOf"),
  ...from(() => import("./board.ts"), "openBoard", "glances"),
  ...from(() => import("../feature/queue.ts"), "readQueue", "readListing", "moveInQueue", "pauseQueue"),
  ...from(() => import("./running.ts"), "runQueue", "previewQueue", "tellOfFault"),
  ...from(() => import("../interview/interview.ts"), "beginInterview"),
  ...from(() => import("./landing.ts"), "land", "undoLanding"),
  ...from(() => import("../landing/land.ts"), "waitingToLand"),
  ...from(() => import("../landing/route.ts"), "destinationOf"),
  ...from(() => import("../report.ts"), "report"),
  ...from(() => import("../prune.ts"), "prune"),
  ...from(() => import("../verify/verify.ts"), "verify"),
  ...from(() => import("../landing/remote.ts"), "hostedRepository", "fetchBase"),
  ...from(() => import("../front_journal.ts"), "holdJournal"),

  ...from(() => import("../in_place/use.ts"), "use", "useNew", "clear", "refreshSolo"),
  ...from(() => import("../in_place/next.ts"), "next", "complete", "submitReply"),
  ...from(() => import("./hosting.ts"), "activeFeature", "awaitedRole", "submitChecked", "hostAsker"),
  ...from(() => import("../assessment.ts"), "readAssessment", "saveAssessment"),
  ...from(() => import("../narrative.ts"), "readNarrative", "writeNarrative"),

  ...from(() => import("../importers/importers.ts"), "importFrom"),
  ...from(() => import("../importers/work_lists.ts"), "queueWorkList"),
  ...from(() => import("../traces/traces.ts"), "findTraces"),
  ...from(() => import("../traces/export.ts"), "exporterTo"),
  ...from(() => import("../regress/select.ts"), "selectCases", "withResolutions"),
  ...from(() => import("../regress/replay.ts"), "replayCases"),
  ...from(() => import("../feature/cases.ts"), "dropCase"),
};

export const isWorkList = lazy(() => import("../importers/work_lists.ts"), "isWorkList");

export interface Harness extends Bound<typeof OPERATIONS> {
  /** The top of the checkout. */
  readonly root: string;
  /** Where this machine keeps its logs. */
  readonly stateDir: string;
  readonly config: Config;
  /** A copy of a text, or of a JSON value, with no secret and nothing of this machine's user. */
  fitToPublish<T>(value: T): Promise<T>;
}

/** For the repository around `dir`. A test of the engine gives stand-ins for this machine's parts. */
export async function openHarness(
  dir?: string,
  standIns: Partial<Pick<Project, "store" | "runner" | "providers">> = {},
): Promise<Harness> {
  const project: Project = { ...await openProject(dir), ...standIns };
  project.onLanded = async (id) => (await import("../lifecycle.ts")).notifyLanded(project, id);
  const { root, stateDir } = project.repository;
  return {
    ...bind(project, OPERATIONS),
    root,
    stateDir,
    fitToPublish: async (value) =>
      (await import("../../tools/secrets/fit_to_commit.ts")).fitToCommit(project, value),
    get config() {
      return project.config;
    },
  };
}

function handled<Args extends unknown[]>(
  open: (project: Project, ...args: Args) => Promise<Parameters<typeof handleOf>[0]>,
): (project: Project, ...args: Args) => Promise<FeatureHandle> {
  return async (...args) => handleOf(await open(...args));
}
