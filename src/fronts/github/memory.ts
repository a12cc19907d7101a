// What this front has handled and what it has on show, kept in a journal so that a restart repeats nothing.
import { z } from "zod";
import { describeError, HarnessError } from "../../core/error.ts";
import type { FrontJournal } from "../../engine/front_journal.ts";
import type { FeatureHandle } from "../../engine/harness/feature_handle.ts";

const text = z.string();

const shownSchema = z.object({
  type: z.literal("shown"),
  /** The issue or pull request, and its one comment. */
  number: z.number(),
  comment: text,
  hash: text,
  /** The feature on show, and since when by GitHub's clock. */
  feature: text.optional(),
  since: text,
  /** The same for its question. */
  question: text.optional(),
  askedAt: text,
});

const lineSchema = z.discriminatedUnion("type", [
  shownSchema,
  /** `position` is the length of the feature's journal, before the decision and after its failure. */
  z.object({
    type: z.enum(["begun", "failed"]),
    key: text,
    number: z.number().optional(),
    position: z.number(),
  }),
  /** `note` tells the people at `number` what came of it. */
  z.object({ type: z.literal("handled"), key: text, number: z.number().optional(), note: text.optional() }),
]);

export type Shown = z.infer<typeof shownSchema>;
type Line = z.infer<typeof lineSchema>;

/** Something on GitHub that changes a feature. */
export interface Order {
  key: string;
  number: number;
  /** As in "approve by maintainer". */
  title: string;
  by: string;
  feature?: FeatureHandle;
  /** What to say once it is. */
  done?: string;
  carryOut(): Promise<unknown>;
}

export class Memory {
  readonly shown = new Map<number, Shown>();
  readonly notes = new Map<number, string>();
  /** For each order that is not settled, the part of its feature's journal that it can have written. */
  readonly #begun = new Map<string, { number?: number; from: number; to?: number }>();
  readonly #handled = new Set<string>();

  constructor(private readonly journal: FrontJournal, private readonly onNote: (note: string) => void) {
    for (const line of journal.lines) this.#apply(lineSchema.safeParse(JSON.parse(line)).data);
  }

  has(key: string): boolean {
    return this.#handled.has(key);
  }

  count(prefix: string): number {
    return [...this.#handled].filter((key) => key.startsWith(prefix)).length;
  }

  /** A refusal settles an order too. After any other failure, it is tried again. */
  async once({ key, number, title, by, feature, done = "done", carryOut }: Order): Promise<void> {
    if (this.has(key)) return;
    await feature?.refresh();
    const entries = feature?.entries() ?? [];
    // A kill may have come between the decision and its receipt.
    const { from = Infinity, to } = this.#begun.get(key) ?? {};
    const wasDone = entries.slice(from, to).some((entry) => "by" in entry && entry.by === by);
    if (wasDone) return await this.note(key, number, `${title}: ${done}`);
    await this.record({ type: "begun", key, number, position: entries.length });
    const outcome = await carryOut().then(() => done, async (error: unknown) => {
      if (error instanceof HarnessError && error.kind !== "operational") {
        return `refused. ${describeError(error)}`;
      }
      await this.record({ type: "failed", key, number, position: feature?.entries().length ?? 0 });
      throw error;
    });
    await this.note(key, number, `${title}: ${outcome}`);
  }

  async note(key: string, number: number, note: string): Promise<void> {
    if (this.has(key)) return;
    await this.record({ type: "handled", key, number, note });
    this.onNote(`#${number}: ${note}`);
  }

  ignore(key: string): Promise<void> {
    return this.record({ type: "handled", key });
  }

  async record(line: Line): Promise<void> {
    await this.journal.append(JSON.stringify({ at: new Date().toISOString(), ...line }));
    this.#apply(line);
  }

  #apply(line: Line | undefined): void {
    if (line?.type === "shown") this.shown.set(line.number, line);
    if (line && "position" in line) {
      // What is written from here on is no receipt for an earlier order, even if the same person gave it.
      for (const part of this.#begun.values()) if (part.number === line.number) part.to ??= line.position;
    }
    if (line?.type === "begun") this.#begun.set(line.key, { number: line.number, from: line.position });
    if (line?.type !== "handled") return;
    this.#handled.add(line.key);
    this.#begun.delete(line.key);
    if (line.number && line.note) this.notes.set(line.number, line.note);
  }
}
