// Keeps what one agent was told and what it said, as far as the audit level allows.
import { storeCall } from "./calls.ts";
import { Redactor } from "../../tools/secrets/redact.ts";
import { appendEvent, type LogEvent } from "./run_log.ts";
import type { Feature } from "../feature/feature.ts";
import type { AuditTrail } from "./audit_trail.ts";

type Stream = "stdout" | "stderr";

/** In characters for each call, so that an agent in a loop cannot fill the disk. */
const OUTPUT_LIMIT = 20_000_000;

export class CallTrail implements Disposable {
  readonly #redactors: Partial<Record<Stream, Redactor>>;
  #kept = 0;

  constructor(
    private readonly trail: AuditTrail,
    private readonly feature: Feature,
    private readonly about: { call: string; prompt: string; printsEvents: boolean },
  ) {
    // A CLI's events can spread one secret over many JSON lines, where no rule would find it.
    const stdout = about.printsEvents ? undefined : new Redactor(trail.secrets);
    this.#redactors = trail.level === "redacted" ? { stdout, stderr: new Redactor(trail.secrets) } : {};
    this.#record({ type: "prompt", text: about.prompt });
    this.#store();
  }

  tool(name: string, detail: string): void {
    this.#record({ type: "tool_input", name, text: detail });
  }

  output(text: string, stream: Stream): void {
    const redactor = this.#redactors[stream];
    if (this.#kept >= OUTPUT_LIMIT || (!redactor && this.trail.level !== "full")) return;
    this.trail.enqueue(async () => this.#keep(redactor ? await redactor.write(text) : text, stream));
  }

  reply(text: string): void {
    this.#record({ type: "reply", text });
    this.#store(text);
  }

  [Symbol.dispose](): void {
    for (const stream of ["stdout", "stderr"] as const) {
      this.trail.enqueue(async () => this.#keep(await this.#redactors[stream]?.end() ?? "", stream));
    }
  }

  #record(event: LogEvent): void {
    if (this.trail.level === "off") return;
    this.trail.record({ ...event, call: this.about.call }, this.feature, { verbatim: true });
  }

  #store(reply?: string): void {
    const { trail, feature, about: { call, prompt } } = this;
    trail.enqueue(() => storeCall(feature.dir, call, { prompt, reply }, trail.level, trail.secrets));
  }

  /** Raw output is bulky, and goes into no copy that is committed. */
  #keep(text: string, stream: Stream): void {
    if (text === "" || this.#kept >= OUTPUT_LIMIT) return;
    this.#kept += text.length;
    const { trail, feature, about: { call } } = this;
    const clipped = this.#kept >= OUTPUT_LIMIT || undefined;
    appendEvent(trail.path, { feature: feature.id, type: "output", call, stream, text, clipped });
  }
}
