// What passes between a command and the screen that it opens.
import type { Entry } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";

export interface UiOpening {
  /** Closes the UI. */
  signal: AbortSignal;
  /** Opens on an interview: an unfinished one, a new one, or the question what it is to be about. */
  interview?: { resume?: string; idea?: string };
}

export interface UiEnding {
  /** The feature whose interview was left unfinished. */
  interview: string | undefined;
  isLooping: boolean;
}

export interface ProgressView {
  onEntry(entry: Entry, facts: Facts): void;
  onNotice(message: string): void;
  close?(): Promise<void>;
}
