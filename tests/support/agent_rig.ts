// Folders and helpers for testing one process or one agent call, with no pipeline around it.
import { dirname, join } from "node:path";
import { environmentOf, linkTools } from "../../scripts/tools.ts";
import { readText, remove } from "../../src/exec/system/files.ts";
import { findProcess } from "../../src/exec/system/process_table.ts";
import type { Call, Called } from "./call_agent.ts";

export const DRIVER = join(import.meta.dirname, "call_agent.ts");

/** All that is on a call's PATH, so that the machine's own `claude` never is. */
const TOOLS = "bash sh env cat head ls sleep setsid touch mkdir rm tr yes git node npm";

export interface CallOptions extends Partial<Omit<Call, "request">> {
  request?: Partial<Call["request"]>;
  /** The caller's whole environment, but for PATH. */
  env?: Record<string, string>;
  /** Comes first on PATH. */
  binDir?: string;
  uid?: number;
  /** A command in place of DRIVER. */
  driver?: string[];
}

export class AgentRig implements Disposable {
  readonly folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "agent-rig-" }));
  readonly checkout = join(this.folder, "My Projects (é), [2]");
  readonly workspace = join(this.folder, "workspace");
  readonly home = join(this.folder, "home");
  readonly bin = join(this.folder, "bin");
  readonly registry = join(this.folder, "state/processes");

  constructor() {
    for (const path of [this.checkout, this.workspace, this.home]) Deno.mkdirSync(path);
    linkTools(this.bin, TOOLS);
  }

  write(path: string, text: string): string {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text, { mode: 0o755 });
    return path;
  }

  /** Puts a shell script on PATH. */
  program(name: string, script: string): string {
    return this.write(join(this.bin, name), `#!/bin/sh\n${script}\n`);
  }

  /** Waits for a script to write a pid into this file of the workspace. */
  async pid(name: string): Promise<number> {
    const read = (): number => Number(readText(join(this.workspace, name)) ?? "");
    await until(() => read() > 0);
    return read();
  }

  start({ request, env, binDir, uid, driver, ...call }: CallOptions = {}): Deno.ChildProcess {
    const input: Call = {
      provider: "claude",
      custom: {},
      root: this.checkout,
      ...call,
      request: {
        role: "developer",
        feature: "greeting",
        task: "T1",
        attempt: 1,
        instructions: "You are a developer.",
        prompt: "Add a greeting.",
        cwd: this.workspace,
        permissions: { write: true, commands: [], allow: [], network: false },
        timeout: 120,
        idleTimeout: 60,
        ...request,
      },
    };
    const [program, ...args] = driver ??
      [Deno.execPath(), "run", "-A", "--no-lock", "--node-modules-dir=manual", DRIVER];
    const child = new Deno.Command(program, {
      args,
      cwd: this.folder,
      clearEnv: true,
      env: {
        ...environmentOf(this.home),
        TMPDIR: this.home,
        ...env,
        PATH: binDir ? `${binDir}:${this.bin}` : this.bin,
      },
      uid,
      gid: uid,
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    new Blob([JSON.stringify(input)]).stream().pipeTo(child.stdin).catch(() => {});
    return child;
  }

  async call(options?: CallOptions): Promise<Called> {
    const { stdout } = await this.start(options).output();
    return JSON.parse(new TextDecoder().decode(stdout));
  }

  [Symbol.dispose](): void {
    remove(this.folder);
  }
}

export function isRunning(pid: number): boolean {
  return findProcess(pid) !== undefined;
}

export async function until(condition: () => boolean): Promise<void> {
  const deadline = Date.now() + 60_000;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}
