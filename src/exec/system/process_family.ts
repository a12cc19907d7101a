// Finds and ends everything that one child process started, however far it has wandered.
import { hasVariable, listProcesses, type ProcessEntry } from "./process_table.ts";

export interface Family {
  /** An environment variable that only this family has. It outlives `setsid` and the death of a parent. */
  marker: string;
  /** The first process, which leads a session and a group of its own. */
  leader?: Pick<ProcessEntry, "pid" | "started">;
  /** The leader's group. Only for a leader known to have lived until now, since numbers are reused. */
  group?: number;
}

const TERM_GRACE_MS = 2000;
const KILL_GRACE_MS = 2000;

/** Asks every member to end, then kills those that have not. Returns whether there was any. */
export async function endFamily(family: Family): Promise<boolean> {
  let members = findMembers(family, []);
  if (members.length === 0) return false;
  signalAll(members, "SIGTERM");
  const start = performance.now();
  for (let pause = 2; members.length > 0; pause = Math.min(pause * 2, 100)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    members = findMembers(family, members);
    const waited = performance.now() - start;
    if (waited > TERM_GRACE_MS) signalAll(members, "SIGKILL");
    if (waited > TERM_GRACE_MS + KILL_GRACE_MS) break;
  }
  return true;
}

/** For when this process is exiting and cannot wait. */
export function killFamily(family: Family): void {
  signalAll(findMembers(family, []), "SIGKILL");
}

function findMembers({ marker, leader, group }: Family, seenBefore: ProcessEntry[]): ProcessEntry[] {
  const known = leader ? [leader, ...seenBefore] : seenBefore;
  const candidates = listProcesses()
    .filter(({ pid, started }) => pid !== Deno.pid && started >= (leader?.started ?? 0));
  const members = new Set(candidates.filter((entry) =>
    entry.group === group ||
    known.some(({ pid, started }) => pid === entry.pid && started === entry.started) ||
    hasVariable(entry.pid, marker)
  ));
  // A process that cleared its environment is still given away by its parent or its group.
  for (const member of members) {
    for (const entry of candidates) {
      if (entry.parent === member.pid || entry.group === member.pid) members.add(entry);
    }
  }
  return [...members];
}

/** A group that a member leads is signalled whole, so that a child forked since the last look is not missed. */
function signalAll(members: ProcessEntry[], signal: Deno.Signal): void {
  const pids = new Set(members.map(({ pid }) => pid));
  for (const target of new Set(members.map(({ pid, group }) => pids.has(group) ? -group : pid))) {
    try {
      Deno.kill(target, signal);
    } catch {
      // It has just ended, or it became another user's.
    }
  }
}
