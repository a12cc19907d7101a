// Lands a campaign's features, a few at a time and in each style, and kills each landing at a moment that matters.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../../src/engine/feature/project.ts";
import { readFeature } from "../../src/engine/catalog.ts";
import { verify } from "../../src/engine/verify/verify.ts";
import { exists, remove } from "../../src/exec/system/files.ts";
import { Dice } from "./dice.ts";
import type { Site } from "./site.ts";
import { processesWith } from "../tools.ts";

/** Each is told by the file that is then written, so that a slow machine meets them as a fast one does. */
const MOMENTS = Object.entries({
  "once the branch has moved": /\/refs\/heads\/main$/,
  "while the checkout follows": /\/repo\/\.git\/index\.lock$/,
  "in the checks": /\/live\/land\.log$/,
  "between two journals": /\/journal\.jsonl$/,
});
const STYLES = [[], ["--squash"], ["--rebase"]];
const MOST_BATCHES = 24;

export interface Observer {
  count(what: string): void;
  judge(command: string, code: number, stderr: string): void;
}

export async function landUnderFire(
  site: Site,
  ids: string[],
  seed: number,
  observer: Observer,
): Promise<void> {
  const dice = new Dice(seed, "landing");
  const size = Math.max(2, Math.ceil(ids.length / MOST_BATCHES));
  for (let batch = 0; batch * size < ids.length; batch++) {
    const args = ["land", ...ids.slice(batch * size, (batch + 1) * size), ...dice.pick(STYLES)];
    const [moment, path] = MOMENTS[batch % MOMENTS.length] ?? [];
    const watcher = Deno.watchFs(join(site.root, ".git"));
    const child = site.spawn(args);
    const output = child.output().finally(() => watcher.close());
    for await (const { kind, paths } of watcher) {
      if (kind === "access" || !paths.some((each) => path?.test(each))) continue;
      Deno.kill(dice.oneIn(2) ? -child.pid : child.pid, "SIGKILL");
      observer.count(`landing killed ${moment}`);
      await output;
    }
    const { code, stderr } = await output;
    observer.judge(args.join(" "), code, new TextDecoder().decode(stderr));
    await unlock(site, observer);
  }
  const { code, stderr } = await site.spawn(["land", "--all"]).output();
  observer.judge("land --all", code, new TextDecoder().decode(stderr));
}

/** As git asks a person to, after it was killed: once no git is running. */
async function unlock(site: Site, observer: Observer): Promise<void> {
  for (let waits = 0; waits < 100 && processesWith(site.marker).length > 0; waits++) await sleep(50);
  const locks = ["index", "HEAD", "ORIG_HEAD", "refs/heads/main"].map((name) =>
    join(site.root, ".git", `${name}.lock`)
  );
  for (const lock of locks.filter(exists)) {
    remove(lock);
    observer.count("git's lock on the checkout removed");
  }
}

/** `start` is where main was before. */
export async function landingViolations(
  site: Site,
  project: Project,
  ids: string[],
  start: string,
): Promise<string[]> {
  const { ok, commits } = await verify(project, `${start}..main`);
  const violations = ok
    ? []
    : [`The landed range fails verify: ${JSON.stringify(commits.filter(({ state }) => state === "broken"))}`];
  for (const id of ids) {
    const feature = await readFeature(project, id);
    const times = commits.filter(({ feature }) => feature === id).length;
    if (times !== 1) violations.push(`${id}: On main ${times} times`);
    if (!feature.facts().progress.landed) {
      violations.push(`${id}: Its journal does not say that it has landed`);
    }
    if (await site.git("diff", "--name-only", feature.branch, "main", "--", `src/${id}`)) {
      violations.push(`${id}: What landed is not its work`);
    }
  }
  return violations;
}
