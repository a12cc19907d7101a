// Starts and stops the loop. It is a process of its own, in its own session, and so outlives the UI.
import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Board } from "../../engine/harness/board.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import { unlessMissing } from "../../exec/system/files.ts";
import { selfCommand } from "../../exec/system/self.ts";
import { tail } from "./live_logs.ts";

export class LoopControl {
  /** A loop ends when every feature waits. One that was started here is started again after a decision. */
  wanted = false;
  #due = false;
  #wasRunning = false;
  #child: { pid: number | undefined; ended: Promise<void> } | undefined;

  constructor(
    private readonly harness: Harness,
    private readonly board: Board,
    private readonly onFailure: (report: string) => void,
  ) {}

  get isRunning(): boolean {
    return this.#child !== undefined || this.board.loops.length > 0;
  }

  start(): void {
    this.wanted = true;
    this.nudge();
  }

  /** Says that there is new work. A loop that is just leaving may miss it, so another follows that one. */
  nudge(): void {
    this.#due = this.wanted;
    this.tick();
  }

  /** Starts a loop if one is due, and says whether `isRunning` has changed since the last tick. */
  tick(): boolean {
    if (this.#due && !this.isRunning) {
      this.#due = false;
      this.#spawn();
    }
    const changed = this.isRunning !== this.#wasRunning;
    this.#wasRunning = this.isRunning;
    return changed;
  }

  /** Resolves once the loop that was started here, if any, has ended. */
  async stop(): Promise<void> {
    this.wanted = this.#due = false;
    // Each is told once, since a second signal would cut its orderly stop short.
    for (const pid of new Set([...this.board.loops, this.#child?.pid])) {
      if (pid !== undefined) unlessMissing(() => Deno.kill(pid, "SIGTERM"));
    }
    await this.#child?.ended;
  }

  #spawn(): void {
    const { root, stateDir } = this.harness;
    const [program = "", ...args] = selfCommand();
    const path = join(stateDir, "loop.log");
    Deno.mkdirSync(stateDir, { recursive: true });
    const log = openSync(path, "w");
    const child = spawn(program, [...args, "loop"], {
      cwd: root,
      detached: true,
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    const ended = new Promise<number | null | Error>((resolve) =>
      child.once("error", resolve).once("exit", resolve)
    )
      .then((ending) => {
        this.#child = undefined;
        // One that failed, or that somebody stopped, stays stopped.
        if (ending !== 0) this.wanted = this.#due = false;
        if (ending instanceof Error) this.onFailure(ending.message);
        if (ending === 2) this.onFailure(errorsIn(path));
      });
    this.#child = { pid: child.pid, ended };
  }
}

function errorsIn(log: string): string {
  const lines = tail(log, 8000);
  return lines.slice(Math.max(0, lines.findIndex((line) => line.startsWith("error: ")))).join("\n");
}
