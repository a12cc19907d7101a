// What `next` prints. It is all that an orchestrating model knows of the pipeline, so it says exactly what to do.
import { chainFolder } from "../../core/chain.ts";
import { installedAgentName } from "../../tools/install/layout.ts";
import type { Directions, Job } from "../../engine/in_place/next.ts";

const THEN = "agent-harness next";

export function describeDirections(directions: Directions, root: string): string {
  return [`Feature ${directions.feature}, stage: ${directions.stage}`, ...partsOf(directions, root)].join(
    "\n\n",
  );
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
    case "ask": {
      const { question, evidence, next } = directions.question;
      return [
        `The feature waits for the user. Put this question to them, and do not answer it yourself:\n${question}`,
        [...evidence, `The documents are in ${chainFolder(feature)}`].join("\n"),
        `Once they have decided: ${next}\nAfter that, run: ${THEN}`,
      ];
    }
    case "edit":
      return [
        `Do this task yourself. You may change: ${directions.scope}`,
        `These must pass:\n${directions.checks.map((command) => `  ${command}`).join("\n")}`,
        ...directions.skills ? [directions.skills] : [],
        "When it is done, run: agent-harness complete\nAdd --commit only if the user asked for a commit.",
      ];
    case "complete":
      return ["The change is checked, reviewed and ready. Commit it with: agent-harness complete"];
    case "done":
      return [describeEnd(directions)];
  }
}

export function describeEnd({ feature, stage, commit, branch }: Directions & { action: "done" }): string {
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
