// Where a repository's journals, blobs and leases live. Nothing here assumes a disk that two processes share.
import { HarnessError } from "../core/error.ts";

export interface Lease extends AsyncDisposable {
  /** Aborts once it is another's, which happens only between machines, to a holder that has fallen silent. */
  lost?: AbortSignal;
}

/** One landing at a time, on any machine. No feature's id starts with an underscore. */
export const LANDING_LEASE = "_landing";

/** What an append throws in a process that has lost the journal's lease. */
export class LeaseLost extends HarnessError {}

export interface Store {
  /** The lines of a journal from `position` on. A line's position is its index, and never changes. */
  read(journal: string, position?: number): Promise<string[]>;
  /** Adds all of `lines` if the journal holds exactly `position` lines, and otherwise none. Says which. */
  append(journal: string, position: number, lines: readonly string[]): Promise<boolean>;
  /** The names of the journals that hold a line, in order. */
  list(): Promise<string[]>;
  /** Hears the name of each journal that any process appends to. With no name, any may have changed. */
  watch(listener: (journal?: string) => void): Disposable;

  /** Keeps a text with a journal, and returns its SHA-256. */
  putBlob(journal: string, text: string): Promise<string>;
  getBlob(journal: string, hash: string): Promise<string | undefined>;

  /** The sole right to run a feature's steps, or undefined if it is taken. It ends with its holder. */
  lease(journal: string): Promise<Lease | undefined>;
  isLeased(journal: string): Promise<boolean>;
}
