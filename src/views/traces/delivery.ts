// One attempt to hand a destination its backlog. The caller holds the destination's lock.
import { z } from "zod";
import { oneLine, plural, printable } from "../../core/text.ts";
import { type Reply, request, storedSpans } from "./client.ts";
import type { Destination, Environment } from "./destinations.ts";
import { encodeRequest } from "./otlp.ts";
import { countLanes, type Lane, type Parcel } from "./parcels.ts";
import type { ReceiptBook, Receipts, Trouble, Troubles } from "./receipts.ts";

/** What one feature still owes. */
export interface Owed {
  feature: string;
  traceId: string;
  parcels: Parcel[];
  receipts: Receipts;
}

interface Packed extends Parcel {
  json: string;
}

/** Well under the 5 MB that Langfuse Cloud takes, and the 4 MiB that is common among collectors. */
const BATCH_BYTES = 1_000_000;
/** So many refusals with no success between them are the server's fault, not that of single parcels. */
const REFUSALS_IN_A_ROW = 8;
/** Langfuse shows a span some time after it took it. This many timeouts after sending, a missing one is missing. */
const TIMEOUTS_UNTIL_VISIBLE = 3;

const partialSuccessSchema = z.object({
  partialSuccess: z.object({
    rejectedSpans: z.coerce.number().positive(),
    errorMessage: z.string().default(""),
  }),
});

export class Delivery {
  readonly sent = countLanes([]);
  readonly notes: string[] = [];
  readonly #troubles: Troubles;
  readonly #stopped = new Set<string>();
  readonly #refusedIn = new Set<Lane>();
  #refusalsInARow = 0;
  #hasDataset = false;

  /** `refused` holds the keys to pass by, and gains those that are refused now. */
  constructor(
    private readonly to: Destination,
    private readonly book: ReceiptBook,
    private readonly refused: Set<string>,
    private readonly context: { dataset: string; env: Environment },
  ) {
    this.#troubles = book.troubles;
    for (const [lane, { until = 0 }] of Object.entries(this.#troubles)) {
      if (until > Date.now()) this.#stopped.add(lane);
    }
  }

  async deliver(owed: Owed, lane: Lane): Promise<void> {
    // Scores and items point at spans, and a server that cannot take those is spared the rest.
    if (this.#stopped.has(lane) || this.#stopped.has("span")) return;
    const waiting = owed.parcels.filter((parcel) => parcel.lane === lane && !this.refused.has(parcel.key));
    if (waiting.length === 0 || lane === "dataset item" && !await this.#createDataset()) return;
    const parcels = lane === "span" ? await this.#withoutStored(owed, waiting) : waiting;
    for await (const batch of batchesOf(parcels, lane === "span" ? BATCH_BYTES : 0)) {
      if (this.#stopped.has(lane)) return;
      await this.#send(owed, lane, batch);
    }
  }

  /** A refused batch is halved until the parcel at fault stands alone. */
  async #send(owed: Owed, lane: Lane, batch: Packed[]): Promise<void> {
    const keys = batch.map(({ key }) => key);
    // Written first, since this process may die between the server's yes and the receipt.
    if (lane === "span") await this.#record(owed, keys, "unconfirmed");
    const reply = await this.#post(lane, batch.map(({ json }) => json));
    if (reply.kind === "accepted") return this.#accept(owed, lane, keys, reply.body);
    if (reply.kind === "refused" || !reply.mayHaveArrived) await this.#record(owed, keys, "unsent");
    if (reply.kind === "failed") return this.#stop(lane, reply);
    if (batch.length === 1) return this.#setAside(lane, keys, reply.reason);
    const middle = Math.ceil(batch.length / 2);
    for (const half of [batch.slice(0, middle), batch.slice(middle)]) {
      if (!this.#stopped.has(lane)) await this.#send(owed, lane, half);
    }
  }

  #post(lane: Lane, bodies: string[]): Promise<Reply> {
    const { to } = this;
    if (lane === "span") return request(to, to.tracesUrl, encodeRequest(bodies, this.context.env));
    return request(to, `${to.apiUrl}/${lane === "score" ? "scores" : "dataset-items"}`, bodies[0]);
  }

  async #accept(owed: Owed, lane: Lane, keys: string[], body: unknown): Promise<void> {
    await this.#record(owed, keys, "accepted");
    this.sent[lane] += keys.length;
    this.#refusalsInARow = 0;
    if (this.#troubles[lane] && !this.#refusedIn.has(lane)) this.#note(lane, undefined);
    // OTLP does not say which spans these were, and forbids sending the request again.
    const dropped = partialSuccessSchema.safeParse(body).data?.partialSuccess;
    if (!dropped) return;
    const why = oneLine(printable(dropped.errorMessage), 200);
    this.notes.push(`${plural(dropped.rejectedSpans, "span")} dropped by the server: ${why}`);
  }

  #setAside(lane: Lane, keys: string[], reason: string): void {
    for (const key of keys) this.refused.add(key);
    this.#refusedIn.add(lane);
    this.#note(lane, { reason });
    if (++this.#refusalsInARow >= REFUSALS_IN_A_ROW) this.#stopped.add(lane);
  }

  /** A span that Langfuse gets twice is billed twice, so it is asked about those that may have arrived. */
  async #withoutStored(owed: Owed, parcels: Parcel[]): Promise<Parcel[]> {
    const { unconfirmed } = owed.receipts;
    if (!this.to.apiUrl || !parcels.some(({ key }) => unconfirmed[key])) return parcels;
    const stored = await storedSpans(this.to, owed.traceId);
    if (!(stored instanceof Set)) {
      if (stored.kind === "failed") this.#stop("span", stored);
      return [];
    }
    await this.#record(owed, parcels.map(({ key }) => key).filter((key) => stored.has(key)), "accepted");
    const missing = parcels.filter(({ key }) => !stored.has(key));
    const sentAt = missing.reduce((latest, { key }) => Math.max(latest, unconfirmed[key] ?? 0), 0);
    const until = sentAt + TIMEOUTS_UNTIL_VISIBLE * this.to.timeoutMs;
    if (until <= Date.now()) this.#note("span", undefined);
    else this.#stop("span", { reason: "gave no clear answer, and may yet store what it was sent", until });
    return missing;
  }

  async #createDataset(): Promise<boolean> {
    if (this.#hasDataset) return true;
    const dataset = { name: this.context.dataset, description: "Failed reviews and escalations" };
    const reply = await request(this.to, `${this.to.apiUrl}/v2/datasets`, JSON.stringify(dataset));
    if (reply.kind !== "accepted") this.#stop("dataset item", reply);
    return this.#hasDataset = reply.kind === "accepted";
  }

  #stop(lane: Lane, { reason, until }: Trouble): void {
    this.#stopped.add(lane);
    this.#note(lane, { reason, until });
  }

  #note(lane: Lane, trouble: Trouble | undefined): void {
    this.#troubles[lane] = trouble;
    this.book.troubles = this.#troubles;
  }

  #record(
    { feature, receipts }: Owed,
    keys: string[],
    state: "accepted" | "unconfirmed" | "unsent",
  ): Promise<void> {
    for (const key of keys) {
      if (state === "accepted") receipts.accepted.push(key);
      if (state === "unconfirmed") receipts.unconfirmed[key] = Date.now();
      else delete receipts.unconfirmed[key];
    }
    return this.book.write(feature, receipts);
  }
}

/** A parcel that is over the limit by itself goes alone. */
async function* batchesOf(parcels: Parcel[], limit: number): AsyncIterable<Packed[]> {
  let [batch, bytes]: [Packed[], number] = [[], 0];
  for (const parcel of parcels) {
    const json = await parcel.pack();
    const size = new TextEncoder().encode(json).length;
    if (batch.length > 0 && bytes + size > limit) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push({ ...parcel, json });
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}
