// A person has the last word on the very change that is to be committed.
import { APPROVE, type Ask, ask, REJECT } from "../asks/ask.ts";
import { INTEGRATION } from "../chain.ts";
import type { Facts } from "../facts.ts";
import { taskProgress } from "../progress.ts";
import { confirmationOf } from "../strict.ts";
import { describeFinding, errorsOf } from "../verdict.ts";
import { park, type Stage, type Step } from "./stage.ts";

export const confirmation: Stage = { roles: [], steps };

function steps(facts: Facts): Step[] {
  return confirmationOf(facts.progress, facts.progress.accepted) ? [] : park(needsConfirmation(facts));
}

function needsConfirmation(facts: Facts): Ask {
  const { id, progress } = facts;
  const { verdicts } = taskProgress(progress, INTEGRATION);
  const notes = verdicts.slice(-2).flatMap(({ source, verdict }) =>
    verdict.findings.map((finding) => `${source} note: ${describeFinding(finding)}`)
  );
  const mended = verdicts.filter(({ source }) => source === "security").flatMap(({ verdict }) =>
    errorsOf(verdict).map((finding) => `security finding, since repaired: ${describeFinding(finding)}`)
  );
  return ask(facts, "confirmation", ["needs_confirmation"], {
    question: "The change has passed its checks and its security review. May it be committed?",
    evidence: [
      `tree ${progress.accepted.slice(0, 12)}; to read it: agent-harness status ${id} --diff`,
      ...progress.lastGreen?.results.map(({ name, outcome }) => `check ${name}: ${outcome}`) ?? [],
      ...mended,
      ...notes,
    ],
    actions: [APPROVE, REJECT],
  });
}
