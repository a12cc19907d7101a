// The engine's constants, and its functions of facts alone, that fronts share. None reads or writes a feature.
export { list } from "../calls/brief.ts";
export { STAGE_ORDER } from "../calls/overrides.ts";
export { ABANDONED_PATCH } from "../closing.ts";
export { approvalProblems } from "../decisions/approval.ts";
export { isArchitectureDue } from "../decisions/architecture.ts";
export { assertOpen, usableText } from "../decisions/decisions.ts";
export { asRequested, offeredSignature } from "../decisions/signing.ts";
export { describeLanding } from "../delivery/land.ts";
export { isWorkList } from "../importers/work_lists.ts";
export { doneWith } from "../in_place/next.ts";
export { versionStatus } from "../in_place/version_actions.ts";
export { isInterview } from "../interview/interview.ts";
export { MAX_NARRATIVE_LENGTH, NARRATIVE_FILE } from "../narrative.ts";
