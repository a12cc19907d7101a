// A repository in which a shell script takes any request to a small feature of one task.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { formatJournal, JOURNAL_FILE, stamp } from "../../../src/core/documents/journal.ts";
import { MAIN_QUEUE } from "../../../src/core/queue.ts";
import { Feature } from "../../../src/engine/feature/feature.ts";
import { openProject } from "../../../src/engine/feature/project.ts";
import { pauseQueue } from "../../../src/engine/feature/queue.ts";
import { git } from "../../../src/exec/git/git.ts";
import type { Repository } from "../../../src/exec/git/repository.ts";
import { writeAtomic } from "../../../src/exec/system/files.ts";
import { writeExecutable } from "../../build/portable.ts";
import { run, scratchRepository } from "../../corpus.ts";
import { PROGRAM } from "../../tools.ts";

/** With `prompts`, it keeps each role's prompt in that folder, and has the researcher called too. */
const agent = (prompts?: string): string =>
  `#!/bin/sh
cat >${prompts ? `${prompts}/$HARNESS_ROLE` : "/dev/null"}
case $HARNESS_ROLE in
  interviewer) echo '# Discovery\n${
    prompts ? "" : "SIZE: small"
  }\n## Intent & Scope\nAdd a file.\n## Edge Cases\n- None.
## Non-functionals\n- None.\n## Acceptance Criteria\n- AC1: The file exists.' ;;
  researcher) echo '# Context\nSee src/engine/status.ts.' ;;
  planner) echo '# Plan\n## Add it\n\`\`\`task\nid: add\nagent: specialist-backend\nfootprint: [new/]
satisfies: [AC1]\n\`\`\`' ;;
  developer) mkdir -p new; echo New >"new/$HARNESS_FEATURE.txt"; echo Done. ;;
  reviewer) echo '{"status": "pass", "findings": []}' ;;
esac
`;
const GIT_SETTINGS = { "user.name": "bench", "user.email": "bench@example.com", "commit.gpgSign": "false" };

interface Options {
  files?: number;
  check?: string;
  /** A folder to copy as src/. */
  source?: string;
  prompts?: string;
}

export async function smallFeatures(
  { files = 200, check = "true", source, prompts }: Options = {},
): Promise<Repository & Disposable> {
  const repository = await scratchRepository((root) => {
    for (let n = 0; n < files; n++) writeAtomic(join(root, `src/${Math.floor(n / 100)}/${n}.txt`), `${n}\n`);
    writeExecutable(join(root, "bin/agent"), agent(prompts));
    if (source) cpSync(source, join(root, "src"), { recursive: true });
    const config = {
      checks: { test: check },
      roles: { default: { provider: "script" } },
      providers: { script: { command: ["bin/agent"] } },
    };
    writeAtomic(join(root, "harness.config.json"), JSON.stringify(config));
  });
  for (const setting of Object.entries(GIT_SETTINGS)) await git(repository.root, ["config", ...setting]);
  return repository;
}

export function harness({ root }: Repository, ...args: string[]): Promise<string> {
  return run([PROGRAM, ...args], root);
}

export async function queue(repository: Repository, ...ids: string[]): Promise<void> {
  for (const id of ids) await harness(repository, "queue", "add", "Add a file", "--id", id, "--auto-approve");
}

/** Queues copies of the feature `id`. A finished one's have a branch each. */
export async function multiply(
  { root, stateDir }: Repository,
  id: string,
  count: number,
  status: "pending" | "done",
): Promise<void> {
  const ids = Array.from({ length: count }, (_, n) => `${id}-${n}`);
  const project = await openProject(root);
  for (const copy of ids) {
    cpSync(join(stateDir, "features", id), join(stateDir, "features", copy), { recursive: true });
    // This writes the files that follow from its journal.
    await new Feature(project, copy).record();
  }
  const events = ids.flatMap((copy) =>
    [...new Set(["pending", status])].map((status) => ({
      type: "listed",
      entry: { id: copy, description: "Add a file", auto_approve: true, status },
    }))
  );
  Deno.writeTextFileSync(join(stateDir, "features", MAIN_QUEUE, JOURNAL_FILE), formatJournal(stamp(events)), {
    append: true,
  });
  // This writes the queue's file.
  await pauseQueue(project, false);
  if (status === "pending") return;
  const input = ids.map((copy) => `create refs/heads/feature/${copy} refs/heads/feature/${id}\n`).join("");
  await git(root, ["update-ref", "--stdin"], { input });
  await git(root, ["pack-refs", "--all"]);
}
