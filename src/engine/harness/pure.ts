// The engine's constants, and its functions of facts alone, for the TUI and MCP. It loads much, so no command imports it.
export { list } from "../calls/brief.ts";
export { approvalProblems } from "../decisions/approval.ts";
export { isArchitectureDue } from "../decisions/architecture.ts";
export { assertOpen, usableText } from "../decisions/decide.ts";
export { namedFindings } from "../decisions/dismiss.ts";
export { asRequested, offeredSignature } from "../decisions/signing.ts";
export { subjectOf, wordsFor } from "../decisions/yes_or_no.ts";
export { doneWith } from "../in_place/next.ts";
export { isInterview } from "../interview/interview.ts";
export { MAX_NARRATIVE_LENGTH, NARRATIVE_FILE } from "../narrative.ts";
