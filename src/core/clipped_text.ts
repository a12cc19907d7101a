/** The start and the end of a text of any length, in bounded memory. */
export class ClippedText {
  head = "";
  /** The last characters that did not fit in the head. */
  tail = "";
  /** How many characters fell between the two. */
  omitted = 0;
  readonly #headLimit: number;
  readonly #tailLimit: number;

  constructor(headLimit: number, tailLimit: number) {
    this.#headLimit = headLimit;
    this.#tailLimit = tailLimit;
  }

  /** Returns the part of `text` that went into the head. */
  append(text: string): string {
    const kept = text.slice(0, this.#headLimit - this.head.length);
    this.head += kept;
    const rest = this.tail + text.slice(kept.length);
    const excess = Math.max(0, rest.length - this.#tailLimit);
    this.tail = rest.slice(excess);
    this.omitted += excess;
    return kept;
  }

  /** Everything after the head, with a line in place of what was left out. */
  get rest(): string {
    return this.omitted > 0 ? `\n[${this.omitted} characters left out]\n${this.tail}` : this.tail;
  }

  toString(): string {
    return this.head + this.rest;
  }
}
