// A real terminal for the built program: a tmux server of its own, with one shell in it.
import $ from "dax";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findExecutable } from "../../src/exec/system/executable.ts";

export interface Place {
  root: string;
  /** Where the server's socket may go. */
  scratch: string;
  env: Record<string, string>;
}

const PATIENCE_MS = 60_000;
// Found on our own PATH, since the shell in it gets a narrower one.
const TMUX = findExecutable("tmux") ?? "tmux";

export class Terminal implements AsyncDisposable {
  readonly #socket: string;

  private constructor(private readonly place: Place) {
    this.#socket = join(place.scratch, `tmux-${crypto.randomUUID().slice(0, 4)}`);
  }

  static async open(place: Place, { width = 80, height = 24 } = {}): Promise<Terminal> {
    const terminal = new Terminal(place);
    const size = ["-x", String(width), "-y", String(height)];
    await terminal.tmux("-f", "/dev/null", "new-session", "-d", ...size, "env", "PS1=ready> ", "/bin/sh");
    await terminal.waitFor("ready>");
    return terminal;
  }

  async tmux(...args: string[]): Promise<string> {
    const { root, env } = this.place;
    return (await $`${TMUX} -u -S ${this.#socket} ${args}`.cwd(root).clearEnv().env(env).stdout("piped"))
      .stdout;
  }

  /** Keys by their tmux names, such as `Enter`, `BTab` and `C-c`. */
  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.tmux("send-keys", key);
  }

  async type(text: string): Promise<void> {
    await this.tmux("send-keys", "-l", "--", text.replace(/;$/, "\\;"));
  }

  /** Types a line, and presses Enter. */
  async enter(text: string): Promise<void> {
    await this.type(text);
    await this.press("Enter");
  }

  async paste(text: string): Promise<void> {
    await this.tmux("set-buffer", "--", text);
    await this.tmux("paste-buffer", "-p");
  }

  async resize(width: number, height: number): Promise<void> {
    await this.tmux("resize-window", "-x", String(width), "-y", String(height));
  }

  screen({ styled = false } = {}): Promise<string> {
    return this.tmux("capture-pane", "-p", ...styled ? ["-e"] : []);
  }

  /** One of tmux's format variables, such as `alternate_on`. */
  async state(name: string): Promise<string> {
    return (await this.tmux("display-message", "-p", `#{${name}}`)).trim();
  }

  /** Returns the first screen that shows all of these. */
  async waitFor(...wanted: (string | RegExp)[]): Promise<string> {
    for (const deadline = Date.now() + PATIENCE_MS;; await sleep(40)) {
      const screen = await this.screen();
      if (wanted.every((each) => typeof each === "string" ? screen.includes(each) : each.test(screen))) {
        return screen;
      }
      if (Date.now() > deadline) throw new Error(`Never saw ${wanted.join(" and ")} on:\n${screen}`);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // What still runs is let finish its last writes, before its folder is removed.
    await this.press("C-c");
    for (let left = 100; left > 0 && await this.state("pane_current_command") !== "sh"; left--) {
      await sleep(40);
    }
    await this.tmux("kill-server");
  }
}
