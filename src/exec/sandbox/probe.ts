// Finds out whether this machine's sandbox can start.
import type { Config } from "../../core/config.ts";
import { messageOf } from "../../core/error.ts";
import { oneLine } from "../../core/text.ts";
import { findExecutable, isExecutable } from "../system/executable.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import type { Rule } from "./rules.ts";
import { seatbeltArguments } from "./seatbelt.ts";

export interface Sandbox {
  /** What goes before a command to run it under these rules. One that is cut off reaches no other machine. */
  prefix(rules: Rule[], options?: { isCutOff: boolean }): string[];
  /** Whether the prefix starts a session. */
  isSessionLeader: boolean;
}

export interface NoSandbox {
  reason: string;
  remedy: string;
}

const SYSTEMS: Partial<
  Record<string, { name: string; render: Sandbox["prefix"]; install: string; mend: string }>
> = {
  linux: {
    name: "bwrap",
    render: bubblewrapArguments,
    install: "Install bubblewrap, as with: sudo apt install bubblewrap",
    mend: "Let bwrap create user namespaces: on Ubuntu with an AppArmor profile for it, " +
      "and in Docker with --security-opt seccomp=unconfined --security-opt systempaths=unconfined",
  },
  darwin: {
    name: "sandbox-exec",
    render: seatbeltArguments,
    install: "Put /usr/bin on PATH",
    mend: "Start agent-harness outside any other sandbox, since those of macOS do not nest",
  },
};

let probed: Sandbox | NoSandbox | undefined;

export function findSandbox({ sandbox }: Config): Sandbox | NoSandbox {
  if (!sandbox.enabled) {
    return { reason: "sandbox.enabled is false", remedy: "Remove sandbox.enabled from harness.config.json" };
  }
  return probed ??= probe();
}

export const NO_BRIDGE: NoSandbox = {
  reason: "Cannot find socat on PATH",
  remedy: "Install socat, as with: sudo apt install socat",
};

/** On Linux, a process that is cut off from the network needs this program to reach the proxy. */
export function findBridge(): string | undefined {
  return Deno.build.os === "linux" ? findExecutable("socat") : undefined;
}

function probe(): Sandbox | NoSandbox {
  const system = SYSTEMS[Deno.build.os];
  if (!system) {
    return { reason: `There is no sandbox for ${Deno.build.os}`, remedy: "Use Linux, WSL 2 or macOS" };
  }
  const program = findExecutable(system.name);
  if (!program) return { reason: `Cannot find ${system.name} on PATH`, remedy: system.install };
  const cannotStart = (cause: string) => ({
    reason: `${system.name} cannot start: ${oneLine(cause, 200)}`,
    remedy: system.mend,
  });
  try {
    const args = [...system.render([{ path: "/", access: "read" }]), "/bin/sh", "-c", ":"];
    const { success, stderr } = new Deno.Command(program, { args, cwd: "/" }).outputSync();
    if (!success) return cannotStart(new TextDecoder().decode(stderr));
  } catch (error) {
    return cannotStart(messageOf(error));
  }
  const setsid = ["/usr/bin/setsid"].filter(isExecutable);
  return {
    prefix: (rules, options) => [...setsid, program, ...system.render(rules, options)],
    isSessionLeader: setsid.length > 0,
  };
}
