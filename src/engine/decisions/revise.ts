// "Not like that", at any stage of a feature.
import { titleOfChange } from "../../core/commit_message.ts";
import type { Event } from "../../core/events.ts";
import { isApproved } from "../../core/facts.ts";
import { openAsk } from "../../core/next_step.ts";
import { offers } from "../../core/asks/ask.ts";
import { oneLine } from "../../core/text.ts";
import { tipOf } from "../../exec/git/commit.ts";
import { featureIds } from "../catalog.ts";
import type { Feature } from "../feature/feature.ts";
import { awaitLease } from "../feature/lease.ts";
import { assertNoteIsReadable } from "../feature/named_documents.ts";
import { currentUser } from "../feature/project.ts";
import { fetchBase } from "../landing/remote.ts";
import { reopen } from "../landing/reopen.ts";
import { destinationOf, recordAt } from "../landing/route.ts";
import { startFeature } from "../start.ts";
import {
  addAnswer,
  answerEdits,
  assertOpen,
  decide,
  type Decider,
  resumption,
  usableText,
} from "./decide.ts";
import { signingOf } from "./signing.ts";
import { reject } from "./yes_or_no.ts";

export interface Revision {
  how: "noted" | "sent back" | "reopened" | "follow-up";
  /** The feature that acts on it. */
  feature: string;
}

const CRITERION_LENGTH = 2000;

export async function revise(feature: Feature, note: string, decider: Decider = {}): Promise<Revision> {
  const { id, home, project } = feature;
  const text = usableText(note, `agent-harness revise ${id} "<what to change>"`);
  const { by = currentUser(project), relayed } = decider;
  const revised: Event = { type: "revised", by, relayed, text };
  const facts = (await feature.refresh()).facts();
  const { closed, landed } = facts.progress;
  await assertNoteIsReadable(feature, text);

  // A merge on GitHub abandons the revision that was under way.
  if (landed) return { how: "follow-up", feature: await followUp(feature, text, landed.onto) };
  if (closed?.type === "committed") {
    const onto = await destinationOf(project, facts);
    const hasLanded = !closed.commit ||
      onto !== feature.branch && await tipOf(home, onto) && await recordAt(home, id, onto);
    if (hasLanded) return { how: "follow-up", feature: await followUp(feature, text, onto) };
    await using _lease = await awaitLease(project, id);
    await reopen(await feature.refresh(), { by }, revised, ...await asCriterion(feature, text));
    return { how: "reopened", feature: id };
  }

  assertOpen(facts);
  const ask = openAsk(facts);
  const isPlanUnsigned = facts.chain.plan && !facts.progress.approval;
  if (ask && offers(ask, "reject") && ask.kind !== "amendment" || isPlanUnsigned) {
    await reject(feature, text, decider);
    return { how: "sent back", feature: id };
  }
  if (facts.progress.parked && !isApproved(facts)) await addAnswer(feature, "What should change?", text);
  await decide(feature, decider, (now) => [revised, ...now.progress.parked ? resumption(now, by) : []]);
  return { how: "noted", feature: id };
}

/** Whoever words a criterion has accepted it, so the approval is carried over to it, and to nothing else. */
async function asCriterion(feature: Feature, text: string): Promise<Event[]> {
  const { chain: { discovery }, progress: { approval, amendments }, signature } = feature.facts();
  if (!discovery || !approval || approval.signature.discovery !== signature.discovery) return [];
  const next = Math.max(0, ...discovery.criteria.map(({ id }) => Number(id.slice(2)))) + 1;
  const edits = answerEdits(
    feature,
    "What else should hold?",
    `AC${next}: ${oneLine(text, CRITERION_LENGTH)}`,
  );
  const { v: _, at: _at, ...carried } = approval;
  const { signature: { discovery: hash = "" } } = await signingOf(feature, feature.factsWith(edits));
  return [
    ...await feature.asEvents(edits),
    { ...carried, signature: { ...approval.signature, discovery: hash }, amendment: amendments.length },
  ];
}

async function followUp(feature: Feature, text: string, onto: string): Promise<string> {
  const { id, project } = feature;
  const facts = feature.facts();
  const { track, auto_approve } = facts.progress.opened;
  await project.team?.branches.follow(onto);
  const taken = await featureIds(project);
  let number = 2;
  while (taken.includes(`${id}-${number}`)) number++;
  const criteria = facts.chain.discovery?.criteria.map((each) => `- ${each.text}`) ?? [];
  const request = [
    `${text}\n\nThis follows up on "${titleOfChange(facts)}", which has landed.`,
    ...criteria.length > 0 ? ["That asked for:", ...criteria] : [],
  ];
  const local = await tipOf(feature.home, onto) ? onto : undefined;
  // A merge on GitHub moves no branch here.
  const isRemote = facts.progress.pullRequest?.url && !(local && await recordAt(feature.home, id, local));
  const started = await startFeature(project, request.join("\n"), {
    id: `${id}-${number}`,
    base: isRemote ? await fetchBase(project, onto, new AbortController().signal) : local,
    track: track === "quick" ? "standard" : track,
    autoApprove: auto_approve,
  });
  return started.id;
}
