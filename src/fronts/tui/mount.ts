// Puts an Ink tree on the terminal, and leaves signals to the caller.
import { type Instance, render, type RenderOptions } from "ink";
import process from "node:process";
import type { ReactNode } from "react";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function mount(node: ReactNode, options: RenderOptions): Instance & AsyncDisposable {
  // Ink ends the process on a signal that no other Node listener hears, which would cut an orderly stop short.
  const hear = (): void => {};
  for (const signal of SIGNALS) process.on(signal, hear);
  // Once the terminal has gone, so has the need to draw on it.
  for (const stream of [process.stdin, process.stdout, process.stderr]) stream.on("error", hear);
  const instance = render(node, {
    // Callers have seen a terminal. Ink would doubt it wherever CI is set.
    interactive: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    patchConsole: false,
    ...options,
  });
  return Object.assign(instance, {
    async [Symbol.asyncDispose](): Promise<void> {
      const exited = instance.waitUntilExit();
      instance.unmount();
      await exited.catch(hear);
      for (const signal of SIGNALS) process.off(signal, hear);
    },
  });
}
