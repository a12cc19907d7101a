// `loop --watch --github`: polls GitHub beside the loop, until the loop ends.
import { setTimeout as sleep } from "node:timers/promises";
import { describeError, HarnessError, messageOf } from "../../core/error.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import { assertGh, Outage } from "../../exec/git/github.ts";
import { Memory } from "./memory.ts";
import { backoff, Poller } from "./poll.ts";
import { GitHubRepository, LABEL } from "./repository.ts";

/** Throws if it cannot begin. From then on, whatever goes wrong is told and tried again. */
export async function serveGitHub(
  harness: Harness,
  onNotice: (message: string) => void,
): Promise<AsyncDisposable> {
  assertGh();
  const address = await harness.hostedRepository();
  const journal = await harness.holdJournal("github");
  if (!journal) {
    throw new HarnessError("operational", "Another loop takes its orders from GitHub already", {
      hint: "Stop it, or leave out --github",
    });
  }
  const stop = new AbortController();
  const { signal } = stop;
  const github = new GitHubRepository(harness.root, address, signal);
  const board = await harness.openBoard();
  const poller = new Poller(
    { harness, github, memory: new Memory(journal, onNotice), signal },
    board,
    onNotice,
  );
  onNotice(`Watching ${address} for issues labelled ${LABEL}`);

  const polling = (async () => {
    for (let failures = 0, told = ""; !signal.aborted;) {
      let seconds = harness.config.github.poll;
      try {
        await poller.poll();
        if (failures > 0) onNotice("GitHub answers again");
        [failures, told] = [0, ""];
      } catch (error) {
        if (signal.aborted) return;
        seconds = Math.max(backoff(seconds, ++failures), error instanceof Outage ? error.seconds : 0);
        if (told !== messageOf(error)) onNotice(`${describeError(error)}. Waiting ${Math.ceil(seconds)} s`);
        told = messageOf(error);
      }
      await sleep(seconds * 1000, undefined, { signal }).catch(() => {});
    }
  })();
  return {
    async [Symbol.asyncDispose]() {
      await using _journal = journal;
      using _board = board;
      stop.abort();
      await polling;
    },
  };
}
