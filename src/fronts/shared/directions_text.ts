// What `next` prints. It is all that an orchestrating model knows of the pipeline, so it says exactly what to do.
import { chainFolder } from "../../core/chain.ts";
import type { Directions, Job } from "../../engine/in_place/next.ts";
import { installedAgentName } from "../../tools/install/layout.ts";
import { paragraphs } from "./status_text.ts";

type To<Action> = Directions & { action: Action };

const THEN = "agent-harness next";

export function describeDirections(directions: Directions, root: string): string {
  return paragraphs([
    `Feature ${directions.feature}, stage: ${directions.stage}`,
    ...partsOf(directions, root),
  ]);
}

function partsOf(directions: Directions, root: string): string[] {
  const { feature } = directions;
  switch (directions.action) {
    case "dispatch":
      return [
        "Dispatch the following with the Agent tool, all in one message. Give each exactly this prompt: " +
        "the harness adds the brief, and takes the reply from the subagent.",
        ...directions.jobs.map(({ agent, task }) =>
          `subagent_type: ${installedAgentName(root, agent)}\nprompt:\nFEATURE: ${feature}${
            task ? `\nTASK-ID: ${task}` : ""
          }`
        ),
        `When all have ended, whatever they say, run: ${THEN}`,
      ];
    case "work":
      return [...directions.jobs.map(describeWork), `When every reply is handed in, run: ${THEN}`];
    case "wait":
      return [
        `Still at work: ${
          directions.jobs.map(nameOf).join(", ")
        }. End your turn and wait for them; then run: ${THEN}`,
      ];
    case "ask":
      return [
        ...describeAsk(directions),
        `Once they have decided: ${directions.question.next}\nAfter that, run: ${THEN}`,
      ];
    case "edit":
      return [
        ...describeEdit(directions),
        "When it is done, run: agent-harness complete\nAdd --commit only if the user asked for a commit.",
      ];
    case "complete":
      return ["The change is checked, reviewed and ready. Commit it with: agent-harness complete"];
    case "done":
      return [describeEnd(directions)];
  }
}

export function describeAsk({ feature, question: { question, evidence } }: To<"ask">): string[] {
  return [
    `The feature waits for the user. Put this question to them, and do not answer it yourself:\n${question}`,
    [...evidence, `The documents are in ${chainFolder(feature)}`].join("\n"),
  ];
}

export function describeEdit({ scope, checks, skills }: To<"edit">): string[] {
  return [
    `Do this task yourself. You may change: ${scope}`,
    `These must pass:\n${checks.map((command) => `  ${command}`).join("\n")}`,
    ...skills ? [skills] : [],
  ];
}

export function describeEnd({ feature, stage, commit, branch }: To<"done">): string {
  return stage === "abandoned"
    ? "The feature was abandoned. Nothing is left to do."
    : stage === "completed"
    ? `The task is complete: its checks passed, and nothing was committed. Its record is in ${
      chainFolder(feature)
    }`
    : `The feature is finished: ${commit ? `commit ${commit.slice(0, 7)}` : "committed"} on ${branch}.\n` +
      `Merging it is the user's decision: agent-harness land ${feature}\n` +
      "Tell them too that a new feature starts from the branch that is checked out.";
}

function describeWork(job: Job): string {
  return [
    `===== ${nameOf(job)} =====`,
    job.instructions,
    job.prompt?.trimEnd(),
    `===== Hand in the reply on stdin: agent-harness submit --task ${job.task ?? job.role} =====`,
  ].join("\n\n");
}

function nameOf({ role, task }: Job): string {
  return task ? `${role} for ${task}` : role;
}
