// An interview on screen: which question is up, what is being typed, and the wait for the interviewer.
import type { Interview, Turn } from "../../engine/interview/interview.ts";
import { describeError } from "../../views/text/format.ts";
import { TextField } from "./text_field.ts";
import { trackChoice } from "./choice.ts";

export class Conversation {
  index = 0;
  /** The suggestion that Enter gives while the field is empty. */
  choice = 0;
  readonly field = new TextField();
  readonly tracks = trackChoice(["standard", "strict"]);
  thinkingSince: string | undefined;
  /** Why the interviewer's last call came to nothing. */
  failure: string | undefined;

  readonly #stop = new AbortController();
  #call: Promise<void> | undefined;

  constructor(readonly interview: Interview, private readonly onChange: () => void) {
    this.advance();
  }

  get turn(): Turn | undefined {
    return this.interview.turns[this.index];
  }

  /** Past the last question. The feature can be queued, and an agent can be told what to change. */
  get isAtEnd(): boolean {
    return !this.turn && !this.interview.awaitsAgent;
  }

  get activeField(): TextField | undefined {
    return this.turn || (this.isAtEnd && !this.interview.isQuestionnaire) ? this.field : undefined;
  }

  get suggestion(): string | undefined {
    return this.field.text === "" ? this.turn?.suggestions[this.choice] : undefined;
  }

  choose(step: number): void {
    const count = this.turn?.suggestions.length ?? 1;
    this.choice = (this.choice + step + count) % count;
  }

  async submit(): Promise<void> {
    await this.interview.answer(this.index, this.suggestion ?? this.field.text);
    this.advance();
  }

  async back(): Promise<void> {
    await this.interview.keepUnsent(this.index, this.field.text);
    this.#open(this.index - 1);
  }

  /** Goes to the first unanswered question, and asks the interviewer for more if there is none. */
  advance(): void {
    this.failure = undefined;
    this.#open(this.interview.nextTurn);
    if (this.interview.awaitsAgent) this.#call = this.#consult();
  }

  /** Ends a running call, and keeps what was being typed. */
  async leave(): Promise<void> {
    this.#stop.abort();
    await this.#call;
    await this.interview.keepUnsent(this.index, this.field.text);
  }

  #open(index: number): void {
    this.index = index;
    this.choice = 0;
    this.field.replace(this.interview.textFor(index));
  }

  async #consult(): Promise<void> {
    this.thinkingSince = new Date().toISOString();
    try {
      await this.interview.consult(this.#stop.signal);
      this.#open(this.interview.nextTurn);
    } catch (error) {
      this.failure = describeError(error);
    }
    this.thinkingSince = undefined;
    this.onChange();
  }
}
