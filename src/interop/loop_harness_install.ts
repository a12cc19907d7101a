// The files that loop-engineering-harness installs, without their extensions.

export const OLDER_TOOL = "loop-engineering-harness";
export const MANIFEST = ".claude/.harness/manifest.json";

const stems = (folder: string, names: string): string[] =>
  names.split(/\s+/).map((name) => `.claude/${folder}/${name}`);

// Its manifest forgets these on a second `init`, so they are listed here.
export const PYTHON = [
  ...stems("hooks", "artifact-size commit-gate dispatch-gate divergence-monitor precompact-guard"),
  ...stems("hooks", "requirements-gate retrieval-nudge session-rehydrate state-updater trace-emitter"),
  ...stems("hooks", "version-gate version-tracker harness_lib loop_lib req_lib version_lib"),
  ...stems("scripts", "approve-plan changeset extract-deps version"),
];
export const MARKDOWN = [
  ...stems("agents", "context-researcher planner reviewer"),
  ...stems("agents", "specialist-backend specialist-database specialist-frontend"),
  ...stems("skills", "contract-writing/SKILL discovery-interview/SKILL review-taxonomy/SKILL"),
  ...stems("commands", "feature"),
];
