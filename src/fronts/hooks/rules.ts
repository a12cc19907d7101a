// The architecture rules, after an edit and at the end of a turn. Neither needs a feature.
import { askGit } from "../../exec/git/git.ts";
import { findRepository } from "../../exec/git/repository.ts";
import { hasRules } from "../../tools/project/has_rules.ts";
import { pathWithin } from "../../exec/system/paths.ts";
import { type Answer, tellModel } from "./answers.ts";
import { editedFiles, type Payload } from "./payload.ts";
import { markedBinding } from "../../engine/harness/hooks.ts";

const DEFAULT_BRANCHES = ["refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"];

/** Only the edited files' violations, since a sibling's are not this agent's to mend. */
export async function afterEdit(payload: Payload): Promise<Answer> {
  const paths = editedFiles(payload).flatMap((file) => pathWithin(payload.root, file) ?? []);
  if (paths.length === 0 || !hasRules(payload.root)) return undefined;
  const { checkRules, renderCheck } = await import("../../tools/rules/check.ts");
  const result = await checkRules(await findRepository(payload.root), { against: "HEAD" });
  const violations = result.violations.filter(({ file }) => paths.includes(file));
  if (violations.length === 0) return undefined;
  const broken = [...new Set(violations.map(({ file }) => file))].join(", ");
  const report = renderCheck({ ...result, violations, existing: 0 });
  return tellModel(
    "PostToolUse",
    `agent-harness: ${broken} now breaks the architecture rules. Mend it.\n${report}`,
  );
}

/** The scorecard, if it fails. */
export async function scoreAtStop(
  { root, session }: Payload,
  blocking: boolean,
): Promise<string | undefined> {
  const { DEFAULT_FAIL_ON: failOn } = await import("../../tools/rules/conditions.ts");
  const { renderScorecard, scoreChange } = await import("../../tools/rules/score.ts");
  const against = await baseOf(root);
  const card = await scoreChange(await findRepository(root), {
    against,
    failOn,
    source: "stop",
    blocking,
    sessionId: session,
  });
  return card.outcome === "fail" ? renderScorecard(card) : undefined;
}

/** A feature's branch stays at its base until the commit. Other work is compared with the default branch. */
async function baseOf(root: string): Promise<string> {
  for (const ref of markedBinding(root) ? [] : DEFAULT_BRANCHES) {
    const name = await askGit(root, ["rev-parse", "--verify", "--quiet", "--abbrev-ref", ref]);
    if (name) return name;
  }
  return "HEAD";
}
