// One feature of one task through the built loop, with a developer that applies a patch and a reviewer that passes it.
import { join } from "node:path";
import { INTEGRATION } from "../../../src/core/chain.ts";
import type { Dispute } from "../../../src/core/events.ts";
import { type Graded, gradesOf } from "../../../src/core/grades.ts";
import { taskProgress } from "../../../src/core/progress.ts";
import { readFacts } from "../../../src/engine/catalog.ts";
import { openProject } from "../../../src/engine/feature/project.ts";
import { git } from "../../../src/exec/git/git.ts";
import { writeAtomic } from "../../../src/exec/system/files.ts";
import { writeExecutable } from "../../build/portable.ts";
import { commitAll, run } from "../../corpus.ts";
import { PROGRAM } from "../../tools.ts";

export interface Job {
  check: string;
  setup?: string;
  patch: string;
  /** The files of the plan's proof. With none, the criterion is left to review. */
  tests: string[];
  /** The reviewer ties any changed expectation in these files to the criterion. */
  ruled?: string[];
  /** The developer gives up at the first finding, since it has only the one patch. */
  once?: boolean;
}

export interface Outcome {
  /** Undefined if the feature has parked. */
  graded?: Graded;
  question?: string;
  isBaseRed: boolean;
  disputes: Dispute[];
  ms: number;
}

const DISCOVERY =
  "# Change\n## Intent & Scope\nOne change.\n## Edge Cases\n- None.\n## Non-functionals\n- None.\n" +
  "## Acceptance Criteria\n- AC1: It does what the commit did.\n";

/** `root` is a repository whose files are the base. */
export async function runFeature(root: string, job: Job): Promise<Outcome> {
  const { check, setup = "", patch, tests, ruled = [], once } = job;
  const rulings = ruled.map((test) => ({ test, criterion: "AC1" }));
  const files = {
    "bench/patch": patch,
    "bench/verdict": JSON.stringify({ status: "pass", findings: [], rulings }),
    "harness.config.json": JSON.stringify({
      // A spoiled commit can loop for ever.
      checks: { test: { command: check, timeout: 120 } },
      workspace: { setup },
      roles: { default: { provider: "script" } },
      providers: { script: { command: ["bench/agent"] } },
    }),
  };
  for (const [path, text] of Object.entries(files)) writeAtomic(join(root, path), text);
  writeExecutable(
    join(root, "bench/agent"),
    `#!/bin/sh
cat >/dev/null
if [ $HARNESS_ROLE = reviewer ]; then cat bench/verdict
elif git apply bench/patch; then echo Done.
else echo '${once ? "BLOCKED: I have no other patch." : "Done."}'
fi
`,
  );
  await git(root, ["add", "--force", "bench"]);
  await commitAll(root, "Add the agent");
  for (
    const setting of [["user.name", "bench"], ["user.email", "bench@example.com"], [
      "commit.gpgSign",
      "false",
    ]]
  ) {
    await git(root, ["config", ...setting]);
  }

  const proof = tests.length > 0 ? `kind: new\ncheck: test\ntests: ${JSON.stringify(tests)}` : "kind: review";
  const documents = {
    "discovery.md": DISCOVERY,
    "context-pack.md": "# Context\n",
    "plan.md": '# Plan\n## Change\n```task\nid: change\nfootprint: ["**"]\nsatisfies: [AC1]\n```\n' +
      `## Proofs\n\`\`\`proof\ncriteria: [AC1]\n${proof}\n\`\`\`\n`,
  };
  for (const [name, text] of Object.entries(documents)) writeAtomic(join(root, "specs/change", name), text);
  await run([PROGRAM, "queue", "add", "change", "--id", "change", "--auto-approve"], root);
  const start = performance.now();
  await run([PROGRAM, "loop"], root);
  const ms = performance.now() - start;

  const facts = await readFacts(await openProject(root), "change");
  const { closed, parked, baseline } = facts.progress;
  return {
    graded: closed && gradesOf(facts)[0],
    question: [parked?.park.question, ...parked?.park.evidence ?? []].join(" "),
    isBaseRed: baseline?.passed === false,
    disputes: taskProgress(facts.progress, INTEGRATION).checked?.disputes ?? facts.progress.final?.disputes ??
      [],
    ms,
  };
}
