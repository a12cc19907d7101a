// What a destination has taken. The backlog is the journals less these receipts, so it needs no queue of its own.
import { join } from "node:path";
import { z } from "zod";
import { parseJson } from "../../core/documents/json_file.ts";
import { FORMAT_VERSION } from "../../core/events.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import type { PostgresStore } from "../../store/postgres/postgres_store.ts";
import type { Destination } from "./destinations.ts";
import { LANES } from "./parcels.ts";
import { stableId } from "./span.ts";

const receiptsSchema = z.object({
  accepted: z.array(z.string()).default([]),
  /** Spans that went out with no clear answer, and when. */
  unconfirmed: z.record(z.string(), z.number()).default({}),
  /** The size of the journal when nothing was left to send, which spares reading it again. */
  settled_at: z.number().optional(),
});

const troubleSchema = z.object({ reason: z.string(), until: z.number().optional() });
const troublesSchema = z.object({ lanes: z.partialRecord(z.enum(LANES), troubleSchema).default({}) });

export type Receipts = z.infer<typeof receiptsSchema>;
export type Trouble = z.infer<typeof troubleSchema>;
export type Troubles = z.infer<typeof troublesSchema>["lanes"];

export class ReceiptBook {
  /** Its folder within `stateDir`, and the start of its keys among a team's notes. */
  readonly name: string;

  /** By address and not by key, so that a rotated key does not send everything again. */
  constructor(
    private readonly stateDir: string,
    { tracesUrl }: Destination,
    private readonly team?: Pick<PostgresStore, "notes" | "putNotes">,
  ) {
    this.name = `export/${stableId(16, tracesUrl)}`;
  }

  async read(feature: string): Promise<Receipts> {
    const key = `${this.name}/features/${feature}.json`;
    if (this.team) return receiptsSchema.parse((await this.team.notes([key])).get(key) ?? {});
    return this.#read(key, receiptsSchema, "Delete it to send that feature again");
  }

  async write(feature: string, receipts: Receipts): Promise<void> {
    const key = `${this.name}/features/${feature}.json`;
    if (this.team) await this.team.putNotes(new Map([[key, receipts]]));
    else this.#write(key, receipts);
  }

  /** What last went wrong in each lane that has not recovered. */
  get troubles(): Troubles {
    return this.#read(`${this.name}/troubles.json`, troublesSchema, "Delete the file").lanes;
  }

  set troubles(lanes: Troubles) {
    this.#write(`${this.name}/troubles.json`, { lanes });
  }

  #read<T>(name: string, schema: z.ZodType<T>, hint: string): T {
    const path = join(this.stateDir, name);
    return parseJson(readText(path) ?? "", schema, path, hint);
  }

  #write(name: string, value: object): void {
    writeAtomic(join(this.stateDir, name), JSON.stringify({ v: FORMAT_VERSION, ...value }));
  }
}
