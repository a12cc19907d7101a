// Sends each destination what the journals hold and its receipts do not.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { HarnessError } from "../../core/error.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import { incidentsOf } from "../../core/incidents.ts";
import { exists } from "../../exec/system/files.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import { knownSecrets } from "../../tools/secrets/known_secrets.ts";
import { redact } from "../../tools/secrets/redact.ts";
import { Delivery, type Owed } from "../../views/traces/delivery.ts";
import type { Destination } from "../../views/traces/destinations.ts";
import {
  countLanes,
  type Counts,
  type Lane,
  LANES,
  parcelsOf,
  type Source,
  totalOf,
} from "../../views/traces/parcels.ts";
import { ReceiptBook, type Troubles } from "../../views/traces/receipts.ts";
import { readCall } from "../audit/calls.ts";
import { auditLevel } from "../audit/level.ts";
import { Feature } from "../feature/feature.ts";
import { awaitLease } from "../feature/lease.ts";
import type { Project } from "../feature/project.ts";
import { readTrace } from "./traces.ts";

export interface Backlog {
  destination: string;
  waiting: Counts;
  troubles: Troubles;
  /** Features that could not be read, and spans that the server took and then dropped. */
  notes: string[];
}

export interface ExportReport extends Backlog {
  sent: Counts;
}

/** Of one input or output. A span then stays well within a batch. */
const CONTENT_CHARACTERS = 64_000;
const DAY_MS = 24 * 3600_000;
const FOLLOW_MS = 2000;
const LONGEST_BACKOFF_MS = 300_000;
/** A server that asks for a longer wait than this is left to the next export. */
const LONGEST_WAIT_MS = 120_000;

export class Exporter {
  readonly #book: ReceiptBook;
  readonly #env = Deno.env.toObject();
  /** What the server has refused is not offered again by this exporter, only by the next. */
  readonly #refused = new Set<string>();
  readonly #sent = countLanes([]);
  readonly #notes = new Set<string>();
  #isFollowing = false;

  constructor(private readonly project: Project, private readonly to: Destination) {
    this.#book = new ReceiptBook(project.repository.stateDir, to, project.team?.store);
  }

  async backlog(): Promise<Backlog> {
    return this.#describe(await this.#owed(await this.#features()));
  }

  /** Sends all that can be sent, and sits out a short Retry-After for as long as that gets more through. */
  async flush(onWait?: (seconds: number) => void): Promise<ExportReport> {
    for (let fruitless = 0;;) {
      const { moved, left } = await this.#pass();
      const waits = Object.values(left.troubles).flatMap((trouble) => trouble?.until ?? []);
      const wait = Math.min(...waits) - Date.now();
      fruitless = moved ? 0 : fruitless + 1;
      if (totalOf(left.waiting) === 0 || wait > LONGEST_WAIT_MS || fruitless > 2) {
        return { ...left, sent: this.#sent };
      }
      if (wait > 0) onWait?.(Math.ceil(wait / 1000));
      await sleep(Math.max(0, wait + 1));
    }
  }

  /** Exports every few seconds until `ended`, and less often while the server is in trouble. */
  async follow(ended: AbortSignal): Promise<ExportReport> {
    this.#isFollowing = true;
    for (let pause = FOLLOW_MS; !ended.aborted;) {
      const { moved, left } = await this.#pass();
      const isStuck = !moved && totalOf(left.waiting) > this.#refused.size;
      pause = isStuck ? Math.min(2 * pause, LONGEST_BACKOFF_MS) : FOLLOW_MS;
      await sleep(pause, undefined, { signal: ended }).catch(() => {});
    }
    return await this.flush();
  }

  async #pass(): Promise<{ moved: boolean; left: Backlog }> {
    const { repository, config, team } = this.project;
    // An exporter can outlive the repository, and must not bring its folders back.
    if (!exists(repository.commonDir)) {
      throw new HarnessError("operational", `${repository.commonDir} is gone`);
    }
    using _held = await awaitLock(join(repository.stateDir, this.#book.name, "lock"));
    const context = { dataset: config.observability.dataset, env: this.#env };
    const delivery = new Delivery(this.to, this.#book, this.#refused, context);
    let owed = await this.#owed(await this.#features());
    // Another machine may be sending the same.
    await using turn = team && owed.length > 0
      ? await awaitLease(this.project, `_${this.#book.name}`)
      : undefined;
    if (turn) owed = await this.#owed(owed.map(({ feature }) => feature));
    for (const lane of LANES) {
      for (const each of owed) await delivery.deliver(each, lane);
      this.#sent[lane] += delivery.sent[lane];
    }
    for (const each of owed) {
      const accepted = new Set(each.receipts.accepted);
      each.parcels = each.parcels.filter(({ key }) => !accepted.has(key));
      if (each.parcels.length === 0) {
        await this.#book.write(each.feature, { ...each.receipts, settled_at: each.size });
      }
    }
    for (const note of delivery.notes) this.#notes.add(note);
    return { moved: totalOf(delivery.sent) > 0, left: this.#describe(owed) };
  }

  #describe(owed: Owed[]): Backlog {
    const waiting = countLanes(owed.flatMap(({ parcels }) => parcels));
    const troubles = Object.entries(this.#book.troubles).filter(([lane]) => waiting[lane as Lane] > 0);
    return {
      destination: this.to.label,
      waiting,
      troubles: Object.fromEntries(troubles),
      notes: [...this.#notes],
    };
  }

  /** In the background, a team's feature is left to the machine that last ran it, which has its transcripts. */
  async #features(): Promise<string[]> {
    const { store, team } = this.project;
    const ids = (await store.list()).filter(isFeatureId);
    return team && this.#isFollowing ? await team.notRunElsewhere(ids) : ids;
  }

  async #owed(features: string[]): Promise<(Owed & { size?: number })[]> {
    const owed = [];
    for (const name of features) {
      try {
        owed.push(await this.#owedFor(new Feature(this.project, name)));
      } catch (error) {
        if (!(error instanceof HarnessError) || error.kind === "usage") throw error;
        this.#notes.add(`${name} was passed by: ${error.message}`);
      }
    }
    return owed.filter((each) => each !== undefined);
  }

  async #owedFor(feature: Feature): Promise<Owed & { size?: number } | undefined> {
    const { dataset, backlog_days } = this.project.config.observability;
    const receipts = await this.#book.read(feature.id);
    const from = Math.max(0, (receipts.settled_at ?? 0) - 1);
    const size = from + (await this.project.store.read(feature.id, from)).length;
    if (size === receipts.settled_at) return undefined;
    const { trace, facts, entries } = await readTrace(this.project, feature.id);
    const source = { trace, facts, incidents: incidentsOf(entries), ...contentOf(feature) };
    const [accepted, oldest] = [new Set(receipts.accepted), Date.now() - backlog_days * DAY_MS];
    const parcels = parcelsOf(source, this.to, dataset, this.#env)
      .filter(({ key, at }) => !accepted.has(key) && at >= oldest);
    // A call that outlives its feature may end with no further entry.
    const mayGrow = facts.progress.closed && trace.spans.some(({ end }) => end === undefined);
    return { feature: feature.id, traceId: trace.id, parcels, receipts, size: mayGrow ? undefined : size };
  }
}

/** At the audit level `off` no content leaves. At any other it is redacted first, even at `full`. */
function contentOf({ project, dir }: Feature): Pick<Source, "disclose" | "transcriptOf"> {
  const isOff = auditLevel(project.config) === "off";
  let secrets: string[] | undefined;
  return {
    transcriptOf: (call) => isOff ? undefined : readCall(dir, call),
    async disclose(text) {
      if (isOff || !text) return undefined;
      const safe = await redact(text, secrets ??= knownSecrets(project));
      return (safe.length > CONTENT_CHARACTERS ? `${safe.slice(0, CONTENT_CHARACTERS)}…` : safe)
        .toWellFormed();
    },
  };
}

export function exporterTo(...args: ConstructorParameters<typeof Exporter>): Exporter {
  return new Exporter(...args);
}
