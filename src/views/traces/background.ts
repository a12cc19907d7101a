// Starts the exporter as a process of its own, so that nothing a server does can reach the pipeline or a hook.
import type { Config } from "../../core/config.ts";
import { selfCommand, withheld } from "../../exec/system/self.ts";
import { destinationsOf } from "./destinations.ts";

let isExporting = false;

/** Sends the backlog, and goes on after this process has gone. */
export function handOver(root: string, config: Config): void {
  if (!isExporting) startExporter(root, config, "null");
}

/** Exports until the result is disposed of or this process dies, and then sends what is left. */
export function exportMeanwhile(root: string, config: Config, auditLevel?: string): Disposable {
  const child = startExporter(root, config, "piped", auditLevel ? { HARNESS_AUDIT_LEVEL: auditLevel } : {});
  isExporting = true;
  return {
    [Symbol.dispose]() {
      isExporting = false;
      child?.stdin.close().catch(() => {});
    },
  };
}

function startExporter(
  root: string,
  config: Config,
  stdin: "null" | "piped",
  env?: Record<string, string>,
): Deno.ChildProcess | undefined {
  if (destinationsOf(config, Deno.env.toObject()).destinations.length === 0) return undefined;
  const [program = "", ...first] = selfCommand();
  const args = [...first, "trace", "export", "--follow", root];
  try {
    const child = new Deno.Command(program, {
      args,
      env: { ...withheld, ...env },
      stdin,
      stdout: "null",
      stderr: "null",
      detached: true,
    })
      .spawn();
    child.unref();
    return child;
  } catch {
    // The backlog waits, and `doctor` reports it.
    return undefined;
  }
}
