import type { Usage } from "../core/usage.ts";

export type Tokens = Omit<Usage, "cost_usd">;

export const NO_TOKENS: Tokens = { input: 0, output: 0, cache_write: 0, cache_read: 0 };

/** Adds up a call's usage. CLIs repeat a counter as it grows, so its highest reading counts, never the sum. */
export class UsageMeter {
  /** Null until there is a reading. */
  usage: Usage | null = null;
  readonly #messages = new Map<string, Tokens>();
  #sumOfMessages = NO_TOKENS;

  /** A reading for one model message. */
  message(id: string, reading: Tokens): void {
    const before = this.#messages.get(id) ?? NO_TOKENS;
    const after = combine(before, reading, Math.max);
    this.#messages.set(id, after);
    this.#sumOfMessages = sumTokens([this.#sumOfMessages, combine(after, before, (a, b) => a - b)]);
    this.total(this.#sumOfMessages);
  }

  /** A reading that is not repeated. A CLI says that a model is free when it knows no price, so 0 is no cost. */
  add(reading: Tokens, costUsd?: number): void {
    const cost = costUsd ? (this.usage?.cost_usd ?? 0) + costUsd : undefined;
    this.total(sumTokens([this.usage ?? NO_TOKENS, reading]), cost);
  }

  /** A reading for the whole call so far. */
  total(reading: Tokens, costUsd?: number): void {
    const tokens = combine(this.usage ?? NO_TOKENS, reading, Math.max);
    this.usage = { ...tokens, cost_usd: costUsd ?? this.usage?.cost_usd ?? null };
  }
}

/** Round guesses, in tokens: a CLI's own prompt, and what each turn adds in tool results and in the model's output. */
const GUESS = { system: 10_000, input: 2000, output: 1000 };

/** For a call that has reported none. Each tool call is a turn, which reads all before it from the cache. */
export function estimateTokens(prompt: string, toolCalls: number): Tokens {
  const opening = GUESS.system + Math.ceil(prompt.length / 4);
  return {
    input: opening + toolCalls * GUESS.input,
    output: (toolCalls + 1) * GUESS.output,
    cache_read: toolCalls * (opening + (toolCalls - 1) * (GUESS.input + GUESS.output) / 2),
    cache_write: 0,
  };
}

export function sumTokens(readings: Tokens[]): Tokens {
  return readings.reduce((sum, reading) => combine(sum, reading, (a, b) => a + b), NO_TOKENS);
}

function combine(a: Tokens, b: Tokens, operation: (a: number, b: number) => number): Tokens {
  return {
    input: operation(a.input, b.input),
    output: operation(a.output, b.output),
    cache_write: operation(a.cache_write, b.cache_write),
    cache_read: operation(a.cache_read, b.cache_read),
  };
}
