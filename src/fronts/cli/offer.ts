// Shows the changes of a draft, asks, and makes them.
import { HarnessError } from "../../core/error.ts";
import { plural } from "../../core/text.ts";
import { apply } from "../../tools/install/apply.ts";
import type { Draft } from "../../tools/install/draft.ts";
import { notice, print, printJson, table } from "../../exec/system/output.ts";

export interface OfferOptions {
  dryRun?: boolean;
  yes?: boolean;
  json?: boolean;
  /** For when stdout holds another result. */
  planOnStderr?: boolean;
  /** Further fields of the JSON result. */
  extra?: object;
}

/** Returns whether anything was written. */
export function offer(draft: Draft, options: OfferOptions): boolean {
  const { root, notices } = draft;
  const changes = draft.changes.filter(({ isBackup }) => !isBackup).map(({ path, before, after, note }) => (
    { action: before === undefined ? "create" : after === undefined ? "remove" : "update", path, note }
  ));
  const applies = changes.length > 0 && !options.dryRun;
  const asks = applies && !options.yes;

  const rows = table(
    changes.flatMap(({ action, path, note = "" }) =>
      note.split("\n").map((line, index) => index === 0 ? [action, path, line] : ["", "", line])
    ),
    "  ",
  );
  const plan = rows
    ? `${plural(changes.length, "change")} in ${root}:\n${rows}`
    : `Nothing to change in ${root}`;
  if (options.planOnStderr || (options.json && asks)) notice(plan);
  else if (!options.json) print(plan);
  for (const text of notices) notice(`note: ${text}`);

  if (asks) confirm();
  if (applies) apply(draft);
  if (options.json) printJson({ root, applied: applies, changes, notices, ...options.extra });
  return applies;
}

export function confirm(): void {
  Deno.stderr.writeSync(new TextEncoder().encode("Go ahead? [y/N] "));
  const buffer = new Uint8Array(256);
  const length = Deno.stdin.readSync(buffer);
  if (length === null || !Deno.stdin.isTerminal()) notice("");
  if (length === null) {
    throw new HarnessError("usage", "Nothing was changed, because there was no answer", {
      hint: "Add --yes to go ahead without the question",
    });
  }
  const answer = new TextDecoder().decode(buffer.subarray(0, length));
  if (!/^\s*y(?:es)?\s*$/i.test(answer.split("\n")[0] ?? "")) {
    throw new HarnessError("refusal", "Nothing was changed");
  }
}
