// The state of the UI. Keys change it, screens draw it, and it holds no rule of the pipeline.

import type { Facts } from "../../core/facts.ts";
import { Board, type Card } from "../../engine/harness/board.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import { describeError } from "../../views/text/format.ts";
import type { Tone } from "../../views/text/lines.ts";
import { isAtWork } from "./at_work.ts";
import type { Choice } from "./choice.ts";
import type { Conversation } from "./conversation.ts";
import { LoopControl } from "./loop_control.ts";
import { ReportReader } from "./report_reader.ts";
import type { TextField } from "./text_field.ts";
import { Viewport } from "./viewport.ts";
import { waitOf } from "./waiting.ts";

/** The screens in the header. Each of the others opens over one of these. */
export const MAIN_SCREENS = ["monitor", "inbox", "metrics", "report"] as const;
export type MainScreen = typeof MAIN_SCREENS[number];

export interface Review {
  name: "approval" | "change";
  id: string;
  /** The documents and the change that the person has had the chance to read. */
  shown?: Facts["signature"];
  changeset?: string;
  budget?: number;
  maxCostUsd?: number;
}

export type Overlay = Review | { name: "interview"; conversation: Conversation };
export type ScreenName = MainScreen | Overlay["name"] | "help";

export type Dialog =
  & { title: string; text: string; choices?: Choice[] }
  & (
    | { kind: "notice" }
    | { kind: "confirm"; accept(): unknown }
    | { kind: "prompt"; field: TextField; accept(text: string): unknown }
  );

/** What only the running app can do. */
export interface Terminal {
  quit(): void;
  /** Gets the attention of a person who is in another window. */
  alert(message: string): void;
  /** Lends the terminal to another program. */
  lend(use: () => Promise<void>): Promise<void>;
}

const TOAST_MS = 8000;

export class Ui {
  readonly loop: LoopControl;
  readonly report: ReportReader;
  readonly viewport = new Viewport();
  main: MainScreen = "monitor";
  overlay: Overlay | undefined;
  help = false;
  dialog: Dialog | undefined;
  /** Counted without end; each screen takes it modulo its own tabs. */
  tab = 0;
  toast: { text: string; tone: Tone; until: number } | undefined;
  /** A line for the status row while there is no toast. */
  caption: ((ui: Ui) => string) | undefined;
  /** Whether the selection moves on to the feature that is running, until the person presses a key. */
  followsWork = false;
  /** The keys that wait for the action before them. */
  typedAhead: (() => void)[] | undefined;
  /** How many actions are under way. */
  busy = 0;
  onChange = (): void => {};

  #chosen: string | undefined;
  #asked: Set<string> | undefined;
  readonly #closing = new AbortController();
  #jobs: Promise<unknown> | undefined;

  constructor(readonly harness: Harness, readonly board: Board, readonly terminal: Terminal) {
    this.report = new ReportReader(harness, board);
    this.loop = new LoopControl(harness, board, (text) => {
      const title = this.loop.isRunning ? "The loop is held up, and will try again" : "The loop stopped";
      this.dialog ??= { kind: "notice", title, text };
      terminal.alert(title);
    });
  }

  get screen(): ScreenName {
    return this.help ? "help" : this.overlay?.name ?? this.main;
  }

  get review(): Review | undefined {
    return this.overlay?.name === "interview" ? undefined : this.overlay;
  }

  get conversation(): Conversation | undefined {
    return this.overlay?.name === "interview" ? this.overlay.conversation : undefined;
  }

  /** The field that typing goes to, if one does. */
  get field(): TextField | undefined {
    if (this.dialog) return this.dialog.kind === "prompt" ? this.dialog.field : undefined;
    return this.help ? undefined : this.conversation?.activeField;
  }

  /** The choices that are on show. */
  get choices(): Choice[] {
    if (this.dialog) return this.dialog.choices ?? [];
    return this.conversation?.isAtEnd ? [this.conversation.tracks] : [];
  }

  get waiting(): Card[] {
    return this.board.cards.filter(({ facts }) => waitOf(facts));
  }

  /** The features that the main screen lists. */
  get listed(): string[] {
    if (this.main === "report") return this.report.ids;
    return this.main === "inbox" ? this.waiting.map(({ id }) => id) : this.board.ids;
  }

  get selectedId(): string | undefined {
    const { listed } = this;
    return this.review?.id ?? listed.find((id) => id === this.#chosen) ?? listed[0];
  }

  get selected(): Card | undefined {
    return this.board.card(this.selectedId);
  }

  get isAnimated(): boolean {
    return this.busy > 0 || this.conversation?.thinkingSince !== undefined ||
      this.board.cards.some(isAtWork);
  }

  select(id: string | undefined): void {
    if (id !== this.#chosen) this.viewport.reset();
    this.#chosen = id;
  }

  step(rows: number): void {
    const { listed } = this;
    const index = listed.indexOf(this.selectedId ?? "") + rows;
    this.select(listed[Math.max(0, Math.min(index, listed.length - 1))]);
  }

  show(main: MainScreen, overlay?: Overlay): void {
    // The report is read from its top.
    if (main === "report" && this.main !== main) this.#chosen = undefined;
    Object.assign(this, { main, overlay, help: false, tab: 0 });
    this.#readReport();
    this.viewport.reset();
  }

  say(text: string, tone: Tone = "good"): void {
    this.toast = { text, tone, until: Date.now() + TOAST_MS };
    this.onChange();
  }

  /** Runs an action. Whatever goes wrong is shown, and the UI stays up. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      const result = action();
      if (result instanceof Promise) {
        this.busy++;
        this.onChange();
        await result.finally(() => this.busy--);
        await this.refresh();
      }
    } catch (error) {
      const text = describeError(error);
      this.toast = undefined;
      // A prompt stays open over its own error, so that what was typed is not lost.
      if (this.dialog || this.field) this.say(text.replaceAll("\n", ". "), "bad");
      else this.dialog = { kind: "notice", title: "That did not work", text };
    }
    this.onChange();
  }

  /** Runs a job that starts processes. Quitting stops it, and waits until it has tidied up. */
  whileOpen(job: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const running = job(this.#closing.signal);
    this.#jobs = Promise.allSettled([this.#jobs, running]);
    return running;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#jobs, this.conversation?.leave()]);
  }

  /** Catches up with the files, and says whether the picture has changed. */
  async refresh(): Promise<boolean> {
    const changed = await this.board.refresh(this.selectedId);
    // The selection stays with its feature when the list is reordered.
    this.#chosen ??= this.selectedId;
    const running = this.followsWork && this.board.cards.find(isAtWork);
    if (running) this.select(running.id);
    this.#readReport();
    const looped = this.loop.tick();
    if (changed && !this.board.isLoading) this.#announceQuestions();
    const expired = this.toast !== undefined && this.toast.until < Date.now();
    if (expired) this.toast = undefined;
    return changed || looped || expired;
  }

  #readReport(): void {
    if (this.screen === "report" && !this.board.isLoading) this.report.refresh(() => this.onChange());
  }

  #announceQuestions(): void {
    const keyOf = ({ id, facts }: Card): string => `${id} ${waitOf(facts)?.at}`;
    const known = this.#asked;
    this.#asked = new Set(this.waiting.map(keyOf));
    const fresh = known && this.waiting.find((card) => !known.has(keyOf(card)));
    if (!fresh || fresh.id === this.conversation?.interview.id) return;
    this.say(`${fresh.id} needs you${fresh.id === this.selectedId ? "" : ". Press 2 for the inbox"}`, "asks");
    this.terminal.alert(`${fresh.id} needs you`);
  }
}
