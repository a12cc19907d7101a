// Starts and stops the loop. It is a process of its own, in its own session, and so outlives the UI.
import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Board } from "../../engine/harness/board.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import { stampOf, unlessMissing } from "../../exec/system/files.ts";
import { selfCommand, withheld } from "../../exec/system/self.ts";
import { tail } from "./live_logs.ts";

export class LoopControl {
  /** The error that a running loop last printed, if it has done nothing since. */
  trouble: string | undefined;
  readonly #log: string;
  #seen: string | undefined;
  #child: { pid: number | undefined; ended: Promise<void> } | undefined;

  constructor(
    private readonly harness: Harness,
    private readonly board: Board,
    private readonly onFailure: (report: string) => void,
  ) {
    this.#log = join(harness.stateDir, "loop.log");
  }

  get isRunning(): boolean {
    return this.#child !== undefined || this.board.loops.length > 0;
  }

  start({ dailyLimit, land }: { dailyLimit?: number; land?: boolean } = {}): void {
    const { root, stateDir } = this.harness;
    const [program = "", ...first] = selfCommand();
    const flags = [...dailyLimit ? ["--max-cost", String(dailyLimit)] : [], ...land ? ["--land"] : []];
    const args = [...first, "loop", "--watch", ...flags];
    Deno.mkdirSync(stateDir, { recursive: true });
    const log = openSync(this.#log, "w");
    const env = { ...Deno.env.toObject(), ...withheld };
    const child = spawn(program, args, { cwd: root, env, detached: true, stdio: ["ignore", log, log] });
    closeSync(log);
    const ended = new Promise<number | null | Error>((resolve) =>
      child.once("error", resolve).once("exit", resolve)
    )
      .then((ending) => {
        this.#child = undefined;
        if (ending instanceof Error) this.onFailure(ending.message);
        if (ending === 2) this.onFailure(lastError(this.#log) ?? `See ${this.#log}`);
      });
    this.#child = { pid: child.pid, ended };
  }

  /** Reads the loop's log, and says whether there is anything new to draw. */
  tick(): boolean {
    const [before, known] = [this.#seen, this.trouble];
    this.#seen = this.isRunning ? stampOf(this.#log) : "off";
    if (this.#seen === before) return false;
    this.trouble = this.isRunning ? lastError(this.#log) : undefined;
    if (before && this.trouble && this.trouble !== known) this.onFailure(this.trouble);
    return true;
  }

  /** Resolves once the loop that was started here, if any, has ended. */
  async stop(): Promise<void> {
    // Each is told once, since a second signal would cut its orderly stop short.
    for (const pid of new Set([...this.board.loops, this.#child?.pid])) {
      if (pid !== undefined) unlessMissing(() => Deno.kill(pid, "SIGTERM"));
    }
    await this.#child?.ended;
  }
}

/** Undefined if progress, whose lines begin with the time, or the end of the run has followed it. */
function lastError(log: string): string | undefined {
  // A feature that stalls says the same again.
  const lines = tail(log, 8000).filter((line) => !/^\S+ \S+ {2}stalled: /.test(line));
  const rest = lines.slice(lines.findLastIndex((line) => line.startsWith("error: ")));
  const isOver = rest.some((line) => /^(?:\d\d:\d\d:\d\d |Interrupted)/.test(line));
  return rest[0]?.startsWith("error: ") && !isOver ? rest.join("\n").slice("error: ".length) : undefined;
}
