// Runs loops side by side and breaks them, in rounds, until the queue is done, and then lands it all. It does only what
// the program asks of a person: it requeues what has parked, removes a dead git's lock, and starts again.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { z } from "zod";
import { formatJson } from "../../src/core/documents/json_file.ts";
import { openProject, type Project } from "../../src/engine/feature/project.ts";
import { readQueue } from "../../src/engine/feature/queue.ts";
import { listFolder, remove, writeAtomic } from "../../src/exec/system/files.ts";
import { endFamily } from "../../src/exec/system/process_family.ts";
import { Dice } from "./dice.ts";
import { plantFaults, truncateFiles, usedFaults } from "./faults.ts";
import { checkoutState, leftovers, usersEdits, violationsIn } from "./invariants.ts";
import { landingViolations, landUnderFire } from "./landing.ts";
import { Site } from "./site.ts";

export interface CampaignOptions {
  features: number;
  seed: number;
  onProgress?(message: string): void;
}

export interface CampaignResult {
  /** How often each fault happened. */
  tally: Map<string, number>;
  violations: string[];
  /** The scratch folder, which is kept if there is a violation. */
  kept?: string;
}

const LOOPS = 3;
/** The loops that follow one another in each place, in one round. */
const LIVES = 2;
/** Rounds in a row that may commit nothing, before the faults stop; and then undisturbed runs. */
const PATIENCE = 4;
/** A loop that is silent for this long has hung. */
const SILENCE_MS = 120_000;

const lineSchema = z.object({ type: z.string(), feature: z.string().optional() });

export async function runCampaign(options: CampaignOptions): Promise<CampaignResult> {
  const site = await Site.create();
  const campaign = new Campaign(site, await openProject(site.root), options);
  try {
    await campaign.run();
  } finally {
    await endFamily({ marker: site.marker });
  }
  const { tally, violations } = campaign;
  if (violations.length > 0) return { tally, violations, kept: site.scratch };
  remove(site.scratch);
  return { tally, violations };
}

class Campaign {
  readonly tally = new Map<string, number>();
  readonly violations: string[] = [];
  /** The features that a loop has written to in this round. */
  readonly #touched = new Set<string>();

  constructor(
    private readonly site: Site,
    private readonly project: Project,
    private readonly options: CampaignOptions,
  ) {}

  async run(): Promise<void> {
    const { site, options: { features, seed, onProgress } } = this;
    const ids = Array.from({ length: features }, (_, index) => `f${index + 1}`);
    const before = await checkoutState(site);
    plantFaults(site, ids, seed);
    await this.#enqueue(ids);
    const left = async (): Promise<number> => features - (await this.#withStatus("done")).length;

    for (let round = 1, stuck = 0; await left() > 0 && stuck < PATIENCE; round++) {
      const leftBefore = await left();
      await this.#round(round);
      stuck = await left() < leftBefore ? 0 : stuck + 1;
      onProgress?.(`Round ${round}: ${features - await left()} of ${features} committed`);
    }
    // At least one run is undisturbed, since it is the next start that clears up after a crash.
    for (let run = 0; run === 0 || (await left() > 0 && run < PATIENCE); run++) {
      await this.#loop({});
      await this.#requeue();
    }
    for (const fault of usedFaults(site)) this.#count(fault);
    this.violations.push(...await violationsIn(site, this.project, ids, before));
    if (this.violations.length === 0) await this.#land(ids);
  }

  async #land(ids: string[]): Promise<void> {
    const { site, project, options: { seed, onProgress } } = this;
    onProgress?.("Landing");
    const [start, edits] = [await site.git("rev-parse", "main"), await usersEdits(site)];
    await landUnderFire(site, ids, seed, { count: this.#count.bind(this), judge: this.#judge.bind(this) });
    await this.#loop({});
    this.violations.push(...leftovers(site), ...await landingViolations(site, project, ids, start));
    const after = await usersEdits(site);
    if (after !== edits) this.violations.push(`Landing changed the user's edits:\n${after.slice(0, 2000)}`);
  }

  /** The first by command and the rest by editing the queue, as people do both. */
  async #enqueue([first = "", ...rest]: string[]): Promise<void> {
    await this.#command("queue", "add", `Add ${first}`, "--id", first, "--auto-approve");
    const { features } = await readQueue(this.project);
    const added = rest.map((id) => ({ id, description: `Add ${id}`, auto_approve: true }));
    writeAtomic(join(this.site.root, "specs/_queue.json"), formatJson({ features: [...features, ...added] }));
    // The program keeps its copy of the queue only once it has written to it.
    await this.#command("queue", "resume");
  }

  async #round(round: number): Promise<void> {
    const { seed, features } = this.options;
    // Lives are counted in journal entries, so that a slow machine meets as many faults as a fast one.
    const longestLife = Math.min(8 * features, 300);
    this.#touched.clear();
    await Promise.all(Array.from({ length: LOOPS }, async (_, place) => {
      const dice = new Dice(seed, `loop ${round} ${place}`);
      for (let life = 0; life < LIVES; life++) {
        await this.#loop({
          kill: { after: 1 + dice.below(longestLife), delayMs: dice.below(300), group: dice.oneIn(2) },
          blocks: dice.oneIn(5) ? 1 + dice.below(dice.pick([16, 256])) : undefined,
        });
      }
    }));
    const open = (await this.#withStatus("pending")).filter((id) => this.#touched.has(id));
    for (const kind of truncateFiles(this.site, open, new Dice(seed, `files ${round}`))) {
      this.#count(`truncated ${kind}`);
    }
    this.#unlockBranches();
    await this.#requeue();
  }

  async #loop(
    { kill, blocks }: { kill?: { after: number; delayMs: number; group: boolean }; blocks?: number },
  ): Promise<void> {
    const child = this.site.spawn(["loop", "--json"], blocks);
    const stderr = new Response(child.stderr).text();
    let isRunning = true;
    const status = child.status.finally(() => isRunning = false);
    const end = (group: boolean, note: () => void) => (): void => {
      if (!isRunning) return;
      Deno.kill(group ? -child.pid : child.pid, "SIGKILL");
      note();
    };
    const watchdog = setTimeout(end(true, () => this.violations.push("A loop hung")), SILENCE_MS);
    let doom: ReturnType<typeof setTimeout> | undefined;
    let entries = 0;
    for await (const line of createInterface({ input: Readable.from(child.stdout) })) {
      watchdog.refresh();
      // A kill can cut the last line short.
      const { feature } = line.endsWith("}") ? lineSchema.parse(JSON.parse(line)) : { feature: undefined };
      if (feature) this.#touched.add(feature);
      if (++entries !== kill?.after) continue;
      const fault = kill.group ? "loop killed with its git processes" : "loop killed";
      doom = setTimeout(end(kill.group, () => this.#count(fault)), kill.delayMs);
    }
    const { code } = await status;
    for (const timer of [watchdog, doom]) clearTimeout(timer);
    this.#judge(`loop${blocks ? ` (${blocks} blocks)` : ""}`, code, await stderr);
    if (blocks && /too large/i.test(await stderr)) this.#count("loop met a full disk");
  }

  /** A git that is killed while it moves a branch leaves its lock, and then asks a person to remove it. */
  #unlockBranches(): void {
    const folder = join(this.site.root, ".git/refs/heads/feature");
    for (const { name } of listFolder(folder).filter(({ name }) => name.endsWith(".lock"))) {
      remove(join(folder, name));
      this.#count("git's lock on a branch removed");
    }
  }

  async #requeue(): Promise<void> {
    for (const id of await this.#withStatus("parked")) {
      await this.#command("requeue", id);
      this.#count("requeued after parking");
    }
  }

  async #command(...args: string[]): Promise<void> {
    const { code, stderr } = await this.site.spawn(args).output();
    this.#judge(args.join(" "), code, new TextDecoder().decode(stderr));
  }

  /** A command may fail under a fault, but in words and not with a stack trace. */
  #judge(command: string, code: number, stderr: string): void {
    Deno.writeTextFileSync(join(this.site.scratch, "log"), `${command}: ${code}\n${stderr}`, {
      append: true,
    });
    const trace = /^.*\n\s+at .*/m.exec(stderr);
    if (trace) this.violations.push(`${command} printed a stack trace: ${trace[0]}`);
  }

  async #withStatus(wanted: string): Promise<string[]> {
    return (await readQueue(this.project)).features.filter(({ status }) => status === wanted).map(({ id }) =>
      id
    );
  }

  #count(what: string): void {
    this.tally.set(what, (this.tally.get(what) ?? 0) + 1);
  }
}
