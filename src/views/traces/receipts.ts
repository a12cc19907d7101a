// What a destination has taken. The backlog is the journals less these receipts, so it needs no queue of its own.
import { join } from "node:path";
import { z } from "zod";
import { parseJson } from "../../core/documents/json_file.ts";
import { FORMAT_VERSION } from "../../core/events.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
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
  readonly folder: string;

  /** By address and not by key, so that a rotated key does not send everything again. */
  constructor(stateDir: string, { tracesUrl }: Destination) {
    this.folder = join(stateDir, "export", stableId(16, tracesUrl));
  }

  read(feature: string): Receipts {
    return this.#read(`features/${feature}.json`, receiptsSchema, "Delete it to send that feature again");
  }

  write(feature: string, receipts: Receipts): void {
    this.#write(`features/${feature}.json`, receipts);
  }

  /** What last went wrong in each lane that has not recovered. */
  get troubles(): Troubles {
    return this.#read("troubles.json", troublesSchema, "Delete the file").lanes;
  }

  set troubles(lanes: Troubles) {
    this.#write("troubles.json", { lanes });
  }

  #read<T>(name: string, schema: z.ZodType<T>, hint: string): T {
    const path = join(this.folder, name);
    return parseJson(readText(path) ?? "", schema, path, hint);
  }

  #write(name: string, value: object): void {
    writeAtomic(join(this.folder, name), JSON.stringify({ v: FORMAT_VERSION, ...value }));
  }
}
