// `loop --watch --github`: polls GitHub beside the loop, until the loop ends.
import { setTimeout as sleep } from "node:timers/promises";
import { describeError, HarnessError } from "../../core/error.ts";
import type { FrontJournal } from "../../engine/front_journal.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import { assertGh } from "../../exec/git/github.ts";
import { Memory } from "./memory.ts";
import { Poller } from "./poll.ts";
import { GitHubRepository, LABEL } from "./repository.ts";

type OnNotice = (message: string) => void;

/** Throws if it cannot begin. From then on, whatever goes wrong is told and tried again. */
export async function serveGitHub(harness: Harness, onNotice: OnNotice): Promise<AsyncDisposable> {
  assertGh();
  const address = await harness.hostedRepository();
  const { store, github } = harness.config;
  let journal = await harness.holdJournal("github");
  if (!journal && !store.url) {
    throw new HarnessError("operational", "Another loop takes its orders from GitHub already", {
      hint: "Stop it, or leave out --github",
    });
  }
  if (!journal) {
    onNotice("Another worker takes the orders from GitHub. This one takes over if that one stops");
  }
  const stop = new AbortController();
  const serving = (async () => {
    while (!stop.signal.aborted) {
      try {
        await using held = journal ?? await harness.holdJournal("github");
        journal = undefined;
        if (held) await pollWhileHeld(harness, address, held, stop.signal, onNotice);
      } catch (error) {
        onNotice(describeError(error));
      }
      await pause(Math.min(github.poll, store.lease / 4) * 1000, stop.signal);
    }
  })();
  return {
    async [Symbol.asyncDispose]() {
      stop.abort();
      await serving;
    },
  };
}

async function pollWhileHeld(
  harness: Harness,
  address: string,
  journal: FrontJournal,
  stop: AbortSignal,
  onNotice: OnNotice,
): Promise<void> {
  onNotice(`Watching ${address} for issues labelled ${LABEL}`);
  const signal = AbortSignal.any([stop, ...journal.lost ? [journal.lost] : []]);
  const github = new GitHubRepository(harness.root, address, signal);
  using board = await harness.openBoard();
  const poller = new Poller(
    { harness, github, memory: new Memory(journal, onNotice), signal, onNotice },
    board,
  );
  while (!signal.aborted) await pause(await poller.poll(), signal);
  journal.lost?.throwIfAborted();
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}
