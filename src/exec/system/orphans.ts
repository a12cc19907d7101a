// The registry of running process families: a file for each, named for its marker and locked by its owner.
// The kernel drops that lock when the owner dies, so an unlocked record is an orphan's.
import { join } from "node:path";
import { listFolder, remove } from "./files.ts";
import { createLocked, tryLock } from "./lock.ts";
import { endFamily, type Family } from "./process_family.ts";

const MARKER = /^HARNESS_PROCESS_[0-9a-f]{32}$/;

export interface Registration extends Disposable {
  marker: string;
  recordLeader(leader: NonNullable<Family["leader"]>): void;
}

/** Records a family before it starts, so that there is no moment at which it runs unrecorded. */
export function register(registry: string): Registration {
  const marker = `HARNESS_PROCESS_${crypto.randomUUID().replaceAll("-", "")}`;
  const path = join(registry, marker);
  const held = createLocked(path);
  return {
    marker,
    recordLeader: ({ pid, started }) => held.writeSync(new TextEncoder().encode(`${pid} ${started}\n`)),
    [Symbol.dispose]() {
      remove(path);
      held[Symbol.dispose]();
    },
  };
}

/** Ends the families whose harness has died, and returns how many were still running. */
export async function endOrphans(registry: string): Promise<number> {
  const markers = listFolder(registry).map(({ name }) => name).filter((name) => MARKER.test(name));
  const ended = await Promise.all(markers.map((marker) => endIfOrphaned(join(registry, marker), marker)));
  return ended.filter(Boolean).length;
}

async function endIfOrphaned(path: string, marker: string): Promise<boolean> {
  using held = tryLock(path);
  if (!held) return false;
  const record = new Uint8Array(64);
  held.file.readSync(record);
  const [, pid, started] = new TextDecoder().decode(record).match(/^(\d+) (\d+)\n/) ?? [];
  const leader = pid ? { pid: Number(pid), started: Number(started) } : undefined;
  const ended = await endFamily({ marker, leader });
  remove(path);
  return ended;
}
