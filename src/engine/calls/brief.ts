// The prompt of one agent call: the slice of the feature that this role needs, and nothing else.
import { type Drafter, INTEGRATION } from "../../core/chain.ts";
import { describeFailedChecks } from "../../core/check_results.ts";
import { fenced } from "../../core/documents/markdown.ts";
import type { Dispute } from "../../core/events.ts";
import { checksOf, type Facts, plannedTasks, tasksIn } from "../../core/facts.ts";
import { withLockfiles } from "../../core/footprint.ts";
import { taskProgress } from "../../core/progress.ts";
import { describeUnproven } from "../../core/proofs.ts";
import { problemsOf } from "../../core/requirements.ts";
import { describeScope } from "../../core/terms.ts";
import { oneLine } from "../../core/text.ts";
import { describeFinding, errorsOf } from "../../core/verdict.ts";
import { contextFor, contractsFor, criteriaFor, proofsFor, proseOf } from "./slice.ts";
import rulings from "../../../templates/rulings.md" with { type: "text" };

/** A title and its text. One with no text is left out. */
export type Section = [title: string, text: string | undefined];

const CHECK_OUTPUT_LIMIT = 8000;

/** Stands for the lines that name the feature and the task. */
const HEADERS: Section = ["Headers", undefined];

/** What many calls share comes first, since a vendor's cache holds only as far as two prompts begin alike. */
export function render(
  feature: string,
  task: string | undefined,
  sections: Section[],
  skills?: Section,
): string {
  const headers = [`FEATURE: ${feature}`, ...task ? [`TASK-ID: ${task}`] : []].join("\n");
  const body = [...skills ? [skills] : [], ...sections.includes(HEADERS) ? [] : [HEADERS], ...sections]
    .flatMap((section) => {
      const [title, text] = section;
      return section === HEADERS ? [headers] : text?.trim() ? [`# ${title}\n\n${text.trim()}`] : [];
    });
  return `${body.join("\n\n")}\n`;
}

export function drafterBrief(facts: Facts, role: Drafter): Section[] {
  const { chain: { discovery, contextPack, architecture, plan, contracts }, config, progress } = facts;
  const requirements: Section[] = [
    ["discovery.md", quote(discovery?.body)],
    answers(facts),
    revisions(facts),
  ];
  const faults = (file: string): Section => [
    "What is wrong with it",
    list(
      problemsOf(facts).filter((p) => p.file === file || (p.rule === "R4" && role === "planner")).map((p) =>
        p.message
      ),
    ),
  ];
  if (role === "interviewer") {
    return [
      ["Request", progress.opened.description],
      ["Earlier draft", quote(discovery?.body)],
      answers(facts),
      revisions(facts),
    ];
  }
  if (role === "researcher") {
    return [
      ...requirements,
      ["Earlier pack, too long", quote(contextPack)],
      sizeLimit(config.budgets.context_pack),
    ];
  }
  const background: Section[] = [...requirements, ["context-pack.md", quote(contextPack)]];
  if (role === "architect") {
    return [
      ...background,
      ...architecture
        ? [["Earlier proposal", quote(architecture.text)] as Section, faults("architecture.md")]
        : [],
      ["Feedback from a person, oldest first", remarks(facts)],
      sizeLimit(config.budgets.architecture),
    ];
  }
  const finished = plannedTasks(facts).map(({ id }) => id).filter((id) => taskProgress(progress, id).done);
  const revision: Section[] = [
    ["Earlier plan", quote(plan?.text)],
    ["Earlier contracts", files(Object.entries(contracts))],
    ["Finished tasks", list(finished)],
    progress.rejection ? ["Why a person rejected it", progress.rejection] : faults("plan.md"),
  ];
  return [checks(facts), HEADERS, ...background, design(facts), ...plan ? revision : []];
}

export function developerBrief(facts: Facts, task: string): Section[] {
  const { failure, work, checked, reopened } = taskProgress(facts.progress, task);
  const failedChecks = failure?.source === "checks"
    ? describeFailedChecks(checked?.results ?? [])
    : failure?.source === "proofs" || failure?.source === "hollow"
    ? (checked?.proofs ?? []).filter(({ proven, by }) => !proven && by !== "tester").map((proof) =>
      `${describeUnproven(proof)}\n${proof.output}`
    )
    : [];
  const share = CHECK_OUTPUT_LIMIT / failedChecks.length;
  // A failed check is among the findings too, where it has no file.
  const others = (failure?.verdict.findings ?? []).filter(({ file }) => file || failedChecks.length === 0);
  const findings = [
    list(others.map((finding) => `${finding.severity}: ${describeFinding(finding)}`)),
    ...failedChecks.map((text) => fenced(text.slice(0, share))),
  ].join("\n\n");
  const [only, ...more] = tasksIn(facts, task);
  const assignment: Section = [
    "Task",
    task !== INTEGRATION ? quote(proseOf(only)) : [
      "Every planned task is built. Mend the findings below, act on any note from a person, and do no more.",
      more.length === 0 && only && `The task was:\n\n${quote(proseOf(only))}`,
    ].filter(Boolean).join(" "),
  ];
  // A small feature has no context pack, and its tester and reviewer go by the edge cases too.
  const { isSmall, body } = facts.chain.discovery ?? {};
  const isWhole = isSmall && plannedTasks(facts).length === 1;
  return [
    isWhole ? ["Requirements", quote(body)] : ["Feature", oneLine(facts.progress.opened.description, 200)],
    design(facts),
    ["Context", quote(contextFor(facts, task))],
    HEADERS,
    assignment,
    ["Footprint", footprint(facts, task)],
    ["Criteria", isWhole ? "" : list(criteriaFor(facts, task))],
    ["Contracts", files(contractsFor(facts, task))],
    ["Proofs, which the harness runs at the end", list(proofsFor(facts, task))],
    checks(facts, task),
    answers(facts),
    amendments(facts),
    revisions(facts),
    // The refusal that is being mended is among the findings already.
    refusals(facts, failure?.source === "person" ? failure.verdict.findings[0]?.detail : undefined),
    [
      "Reopened",
      reopened ? "This task was built once, and has been changed since. Bring the code up to it." : "",
    ],
    [`Findings on attempt ${failure?.attempt}`, findings],
    [
      "Work so far",
      work && !failure ? "An earlier call was cut short. The files hold what it had done." : "",
    ],
  ];
}

export function reviewerBrief(facts: Facts, task: string, change: Section[]): Section[] {
  const { verdicts, checked } = taskProgress(facts.progress, task);
  const earlier = verdicts.findLast(({ source }) => source === "review" || source === "import");
  const subject: Section[] = task === INTEGRATION
    ? [
      ["Requirements", quote(facts.chain.discovery?.body || facts.chain.plan?.text)],
      [
        "Proofs that the harness ran; judge whether their tests check what the criterion says",
        list(
          checked?.proofs?.map(({ criteria, tests, outcome }) =>
            `${criteria.join(", ")}: ${tests.join(", ")} ${outcome}`
          ) ?? [],
        ),
      ],
    ]
    : [["Task", quote(proseOf(tasksIn(facts, task)[0]))], ["Criteria", list(criteriaFor(facts, task))]];
  return [
    design(facts),
    HEADERS,
    ...subject,
    ["Contracts", files(contractsFor(facts, task))],
    answers(facts),
    amendments(facts),
    revisions(facts),
    refusals(facts),
    [
      "Findings that a person has dismissed: do not raise them again",
      list(facts.progress.dismissed.map(describeFinding)),
    ],
    ["Earlier findings", list(earlier ? errorsOf(earlier.verdict).map(describeFinding) : [])],
    [
      "Checks",
      list(checked?.results.map(({ name, command, outcome }) => `${name} (${command}) ${outcome}`) ?? []),
    ],
    ...change,
    sizeLimit(facts.config.budgets.review_findings),
  ];
}

export const MAY_RUN_CODE: Section = [
  "Your copy",
  "You have a shell, and these files are a copy that is thrown away. Reproduce a bug before you fail the change " +
  "for it, and put what you ran and saw in the finding. The harness has run the checks, and names any failure " +
  "that is yours to rule on, so do not run them all again.",
];

export function disputesBrief(disputes: Dispute[], testersFiles: string[]): Section[] {
  const listed = (kind: Dispute["kind"]): string =>
    list(
      disputes.filter((each) => each.kind === kind && !each.planned).map(({ test, files, outcome }) =>
        `"${test}" (${files.join(", ")}) ${outcome}`
      ),
    );
  return [
    ["Rulings", listed("tester") + listed("expectation") && rulings],
    [
      "Rule on these: an independent tester's tests, which fail with the change in place",
      [listed("tester"), ...testersFiles].join("\n\n"),
    ],
    ["Rule on these: what the base's checks expected, and the change no longer meets", listed("expectation")],
  ];
}

/** The tester gets what was approved, less the plan's prose, which says how the developers are to build it. */
export function testerBrief(facts: Facts, isInClone: boolean): Section[] {
  const { chain: { discovery, contextPack, contracts }, progress: { tester } } = facts;
  const reviewed =
    facts.chain.plan?.proofs.filter(({ kind }) => kind !== "new").flatMap(({ criteria }) => criteria) ?? [];
  const mend = `They are in the files: ${tester.written?.files.map(({ path }) => path).join(", ")}. ` +
    "Mend or delete what is wrong, and reply with every proof that still stands.";
  return [
    checks(facts),
    HEADERS,
    ["Requirements", quote(discovery?.body)],
    answers(facts),
    revisions(facts),
    ["Criteria that need no new test", reviewed.join(", ")],
    ["Contracts", files(Object.entries(contracts))],
    [
      "Files that the developers will write",
      list([...new Set(plannedTasks(facts).flatMap(({ footprint }) => footprint))]),
    ],
    ["Context", quote(contextPack)],
    [
      "Your earlier tests were sent back",
      tester.redo &&
      `${tester.redo}\n\n${isInClone ? mend : "Write them again, and reply with every proof."}`,
    ],
  ];
}

function revisions({ progress }: Facts): Section {
  return ["Notes from a person, which outrank the plan", list(progress.revisions.map(({ text }) => text))];
}

export function securityBrief(facts: Facts, change: Section[]): Section[] {
  const earlier = taskProgress(facts.progress, INTEGRATION).verdicts.findLast(({ source }) =>
    source === "security"
  );
  return [
    ["Requirements", quote(facts.chain.discovery?.body)],
    design(facts),
    answers(facts),
    ["Earlier findings", list(earlier ? errorsOf(earlier.verdict).map(describeFinding) : [])],
    ...change,
    sizeLimit(facts.config.budgets.review_findings),
  ];
}

export function repairBrief(problems: string[], reply: string | undefined): Section[] {
  return [
    ["Your last reply", quote(reply)],
    ["It was refused", `${list(problems)}\n\nReply again, whole, with these put right.`],
  ];
}

function footprint(facts: Facts, task: string): string {
  const tasks = tasksIn(facts, task);
  const hasManifest = tasks.some(({ footprint }) => withLockfiles(footprint).length > footprint.length);
  return `${list([...new Set(tasks.map(describeScope))])}${
    hasManifest ? "\n\nA manifest brings its lockfile." : ""
  }`;
}

function design(facts: Facts): Section {
  const said = remarks(facts);
  const discussion = said && `\n\nA person has said of it:\n${said}`;
  return [
    "The architecture, which the change has to follow",
    quote(facts.chain.architecture?.design) + discussion,
  ];
}

function remarks({ progress }: Facts): string {
  return list(progress.discussion.flatMap((turn) => turn.type === "discussed" ? [turn.text] : []));
}

function refusals({ progress }: Facts, except?: string): Section {
  return [
    "What a person asked for on seeing the whole change, which outranks the plan",
    list(progress.confirmations.flatMap(({ refusal }) => refusal && refusal !== except ? [refusal] : [])),
  ];
}

function amendments({ progress }: Facts): Section {
  return ["Amendments to the plan", list(progress.amendments.map(({ reason }) => oneLine(reason, 1000)))];
}

function answers({ chain }: Facts): Section {
  return ["Answers from a person, which outrank everything else", chain.discovery?.answers.join("\n\n")];
}

function checks(facts: Facts, task?: string): Section {
  const { stillRed } = facts.progress;
  const note = (name: string): string =>
    stillRed.includes(name)
      ? " (fails on the base; in the end, only tests that fail there may still fail)"
      : "";
  return [
    "Checks",
    list(
      checksOf(facts, task).map(({ name, command, validator }) =>
        `${name}: ${validator ? "only the harness runs this" : command}${note(name)}`
      ),
    ),
  ];
}

/** Models overshoot a limit, so they are told a little less than the truth. */
function sizeLimit(tokens: number): Section {
  return ["Size limit", tokens > 0 ? `Keep your reply under ${Math.floor(tokens * 3.2)} characters.` : ""];
}

export function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

function files(entries: [name: string, text: string][]): string {
  return entries.map(([name, text]) => fenced(text, `contract ${name}`)).join("\n\n");
}

function quote(document: string | undefined): string {
  return document?.trim() ? fenced(document, "markdown") : "";
}
