import { REPLY_LIMIT, REPLY_TOO_LONG } from "../core/limits.ts";
import type { Usage } from "../core/usage.ts";
import type { Report } from "./adapter.ts";
import { tidy } from "./agent_process.ts";
import { costOf, ownPrice, type PriceList } from "./prices.ts";
import type { CallOutcome, CallRequest, CallResult } from "./provider.ts";
import { estimateTokens, UsageMeter } from "./usage_meter.ts";

/** How long a CLI may take to exit after its result. */
const EXIT_GRACE_MS = 5000;
const MAX_DENIED = 20;

/** What the reports of one call add up to. */
export class CallState implements Disposable {
  readonly #request: CallRequest;
  readonly #priceOf: PriceList;
  readonly #meter = new UsageMeter();
  readonly #denied = new Set<string>();
  readonly #stop = new AbortController();
  #last: Extract<Report, { outcome: CallOutcome }> | undefined;
  #grace: ReturnType<typeof setTimeout> | undefined;
  #model: string | undefined;
  #announced = "null";
  #toolCalls = 0;
  #hasWorked = false;
  #openTools = 0;
  #toolDeadline = 0;

  constructor(request: CallRequest, priceOf: PriceList) {
    this.#priceOf = priceOf;
    this.#request = request;
  }

  /** Fires when the process has nothing more to give. */
  get enough(): AbortSignal {
    return this.#stop.signal;
  }

  /** A tool that runs a check may print nothing for as long as the check may take. */
  get isInTool(): boolean {
    return this.#openTools > 0 && performance.now() < this.#toolDeadline;
  }

  take(report: Report): void {
    this.#hasWorked ||= report.type === "working" || report.type === "words" || report.type === "tool";
    switch (report.type) {
      case "message_usage":
        this.#meter.message(report.id, report.tokens);
        return this.#announceUsage();
      case "more_usage":
        this.#meter.add(report.tokens, report.costUsd);
        return this.#announceUsage();
      case "total_usage":
        this.#meter.total(report.tokens, report.costUsd);
        return this.#announceUsage();
      case "model":
        if (this.#model !== undefined) return;
        this.#model = tidy(report.name);
        return this.#request.onEvent({ type: "model", name: this.#model });
      case "words":
        return this.#request.onEvent(report);
      case "tool_ended":
        return void (this.#openTools = Math.max(0, this.#openTools - 1));
      case "tool":
        this.#toolCalls++;
        this.#openTools++;
        this.#toolDeadline = performance.now() + (this.#request.commandTimeout ?? 0) * 1000;
        return this.#request.onEvent({ type: "tool", name: tidy(report.name), detail: tidy(report.detail) });
      case "denied":
        if (this.#denied.size < MAX_DENIED) this.#denied.add(tidy(report.command));
        return;
    }
    // What a CLI says while it is being ended is not its verdict on the work.
    if (this.enough.aborted || this.#request.signal.aborted) return;
    clearTimeout(this.#grace);
    this.#last = report.type === "working" ? undefined : report;
    if (report.type === "finished") this.#grace = setTimeout(() => this.#stop.abort(), EXIT_GRACE_MS);
    if (report.type === "hopeless") this.#stop.abort();
  }

  /** `fallback` is how the process ended, which counts only if the CLI has not said. */
  result(fallback: CallOutcome): CallResult {
    const interrupted = this.#last?.type === "provisional" && fallback.kind === "stopped";
    const said = interrupted ? undefined : this.#last?.outcome;
    const outcome = said?.kind === "replied" && said.reply.length > REPLY_LIMIT
      ? REPLY_TOO_LONG
      : said ?? fallback;
    // Some CLIs give their tokens only at the end, and a limit must also see a call that never gets there.
    const { maxCostUsd, instructions, prompt } = this.#request;
    const isEstimated = this.#hasWorked && this.#meter.usage === null && maxCostUsd !== undefined;
    if (isEstimated) this.#meter.total(estimateTokens(instructions + prompt, this.#toolCalls));
    return {
      outcome,
      usage: this.#usage,
      ...isEstimated && { isEstimated },
      deniedCommands: [...this.#denied],
      ...this.#model && { model: this.#model },
    };
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#grace);
  }

  /** A price in the config comes first, then the CLI's own dollars, then the built-in list. */
  get #usage(): Usage | null {
    const { usage } = this.#meter;
    const { prices, model, maxCostUsd } = this.#request;
    const own = ownPrice(prices, this.#model) ?? ownPrice(prices, model);
    if (usage === null || usage.cost_usd !== null && !own) return usage;
    // Only Claude Code starts under a limit with no price, and it gives no dollars if it is cut short.
    const price = this.#priceOf(this.#model, model) ??
      (maxCostUsd === undefined ? undefined : this.#priceOf("sonnet"));
    return price ? { ...usage, cost_usd: costOf(usage, price) } : usage;
  }

  #announceUsage(): void {
    const usage = this.#usage;
    if (usage === null || JSON.stringify(usage) === this.#announced) return;
    this.#announced = JSON.stringify(usage);
    this.#request.onEvent({ type: "usage", usage });
  }
}
