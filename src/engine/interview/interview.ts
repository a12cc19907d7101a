// An interview: questions and answers that grow discovery.md. Its feature is parked until it is finished.
import { join } from "node:path";
import { z } from "zod";
import { appendAnswer, parseDiscovery } from "../../core/documents/discovery.ts";
import { formatJson, parseJson } from "../../core/documents/json_file.ts";
import { fenced } from "../../core/documents/markdown.ts";
import { documentIn } from "../../core/documents/replies.ts";
import { type Ask, ask } from "../../core/asks/ask.ts";
import { DRAFTS, type Problem } from "../../core/chain.ts";
import { titleOf } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import { type EventOf, FORMAT_VERSION } from "../../core/events.ts";
import { discoveryProblems } from "../../core/requirements.ts";
import { oneLine } from "../../core/text.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import { list, render } from "../calls/brief.ts";
import { usableText } from "../decisions/decide.ts";
import { requeue } from "../decisions/decisions.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { startFeature } from "../start.ts";
import { callInterviewer, interviewerOf } from "./call.ts";
import { answerIn, QUESTIONNAIRE, questionsIn, withAnswer, withOpenQuestions } from "./document.ts";

const REMARK = "Is there anything to add or change?";

const turnSchema = z.object({
  question: z.string(),
  suggestions: z.array(z.string()),
  answer: z.string().optional(),
  /** What was being typed when the person left. */
  unsent: z.string().optional(),
  /** Whether the document holds the answer yet. */
  absorbed: z.boolean().default(false),
});

const stateSchema = z.object({
  questionnaire: z.boolean().default(false),
  /** Whether the interviewer has written a draft. */
  drafted: z.boolean().default(false),
  turns: z.array(turnSchema).default([]),
});

export type Turn = z.infer<typeof turnSchema>;

export function isInterview(park: Ask | null | undefined): boolean {
  return park?.kind === "interview";
}

export class Interview {
  readonly #path: string;
  readonly #state: z.infer<typeof stateSchema>;

  constructor(private readonly feature: Feature) {
    this.#assertUnfinished();
    this.#path = join(feature.dir, "interview.json");
    this.#state = parseJson(readText(this.#path) ?? "", stateSchema, this.#path, "Delete it to start again");
  }

  get turns(): readonly Turn[] {
    return this.#state.turns;
  }

  get isQuestionnaire(): boolean {
    return this.#state.questionnaire;
  }

  /** The first unanswered turn; one past the last if there is none. */
  get nextTurn(): number {
    const index = this.turns.findIndex(({ answer }) => answer === undefined);
    return index === -1 ? this.turns.length : index;
  }

  /** Whether it is the interviewer's move. */
  get awaitsAgent(): boolean {
    const { questionnaire, drafted, turns } = this.#state;
    if (questionnaire || this.nextTurn < turns.length) return false;
    return !drafted || turns.some(({ absorbed }) => !absorbed);
  }

  get id(): string {
    return this.feature.id;
  }

  liveLog(name: string): string {
    return this.feature.liveLog(name);
  }

  get documentPath(): string {
    return join(this.feature.folder, DRAFTS.interviewer);
  }

  get document(): string {
    const title = oneLine(titleOf(this.feature.facts().progress.opened.description));
    return readText(this.documentPath) ?? this.feature.documents().get(DRAFTS.interviewer) ??
      `# Discovery: ${title}\n`;
  }

  /** What the requirements gate still misses. */
  get problems(): Problem[] {
    return discoveryProblems(parseDiscovery(this.document), this.feature.project.config);
  }

  /** What the person last wrote for this turn, or what the document says in its place. */
  textFor(index: number): string {
    const turn = this.turns[index];
    const topic = this.isQuestionnaire ? QUESTIONNAIRE[index] : undefined;
    return turn?.unsent ?? (topic ? answerIn(this.document, topic) : turn?.answer ?? "");
  }

  async keepUnsent(index: number, text: string): Promise<void> {
    const turn = this.turns[index];
    if (!turn || text === this.textFor(index)) return;
    turn.unsent = text || undefined;
    await this.#save();
  }

  /** An index past the last turn adds a remark of the person's own. */
  async answer(index: number, text: string): Promise<void> {
    const answer = usableText(text, "Write an answer, or pick a suggested one");
    this.#assertUnfinished();
    const { turns } = this.#state;
    const topic = this.isQuestionnaire ? QUESTIONNAIRE[index] : undefined;
    const turn = turns[index] ??= { question: REMARK, suggestions: [], absorbed: false };
    turn.absorbed = topic !== undefined || (turn.absorbed && turn.answer === answer);
    Object.assign(turn, { answer, unsent: undefined });
    await this.#save(topic ? withAnswer(this.document, topic, answer) : this.#withUnanswered(this.document));
  }

  /** Has the interviewer work the answers in, and ask what it needs next. */
  async consult(signal: AbortSignal): Promise<void> {
    this.#assertUnfinished();
    const reply = documentIn(await callInterviewer(this.feature, this.#prompt(), signal));
    const questions = questionsIn(reply);
    if (reply.includes("\0") || (questions.length === 0 && parseDiscovery(reply).criteria.length === 0)) {
      throw new HarnessError(
        "operational",
        "The interviewer's reply holds neither a question nor a criterion",
      );
    }
    this.#assertUnfinished();
    for (const turn of this.turns) turn.absorbed = true;
    this.#state.turns.push(...questions.map((question) => ({ ...question, absorbed: false })));
    this.#state.drafted = true;
    await this.#save(this.#withUnanswered(reply));
  }

  /** Goes on without the agent. Answers that it has yet to work in are kept, as they were given. */
  async useQuestionnaire(): Promise<void> {
    const document = this.#withLooseAnswers(withOpenQuestions(this.document, []));
    this.#state.questionnaire = true;
    this.#state.turns = QUESTIONNAIRE.map(({ question, suggestions }) => (
      { question, suggestions, absorbed: false }
    ));
    await this.#save(document);
  }

  /** Queues the feature, if the requirements gate lets it. */
  async finish(track: EventOf<"track_chosen">["track"]): Promise<void> {
    await this.feature.refresh();
    this.#assertUnfinished();
    const [problem] = this.feature.project.config.requirements.enabled ? this.problems : [];
    if (problem) throw new HarnessError("refusal", `Not ready to queue. ${problem.message}`);
    await this.feature.update(({ progress }) =>
      progress.opened.track === track
        ? []
        : [{ type: "track_chosen", by: currentUser(this.feature.project), track }]
    );
    await requeue(this.feature);
  }

  #prompt(): string {
    const { opened } = this.feature.facts().progress;
    const answers = (absorbed: boolean): string =>
      this.turns.filter((turn) => turn.absorbed === absorbed)
        .map(({ question, answer }) => `Q: ${question}\nA: ${answer}`).join("\n\n");
    const { drafted } = this.#state;
    return render(this.feature.id, undefined, [
      ["Request", opened.description],
      ["Draft so far", drafted ? fenced(this.document, "markdown") : ""],
      ["Answers that the draft holds", answers(true)],
      ["New or changed answers", answers(false)],
      ["What the draft still lacks", drafted ? list(this.problems.map(({ message }) => message)) : ""],
    ]);
  }

  #withUnanswered(document: string): string {
    return withOpenQuestions(document, this.turns.filter(({ answer }) => answer === undefined));
  }

  #withLooseAnswers(document: string): string {
    return this.turns.reduce(
      (text, { question, answer, absorbed }) =>
        answer && !absorbed ? appendAnswer(text, question, answer) : text,
      document,
    );
  }

  async #save(document?: string): Promise<void> {
    const { feature } = this;
    if (document !== undefined) {
      await feature.update(() => feature.asEvents([[DRAFTS.interviewer, document]]));
    }
    writeAtomic(this.#path, formatJson({ v: FORMAT_VERSION, ...this.#state }));
  }

  #assertUnfinished(): void {
    const { id, progress } = this.feature.facts();
    if (isInterview(progress.parked?.park)) return;
    throw new HarnessError("refusal", `Feature ${id} has no unfinished interview`, {
      hint: `See: agent-harness status ${id}`,
    });
  }
}

function hasInterviewer(project: Project): boolean {
  try {
    return interviewerOf(project) !== undefined;
  } catch (error) {
    if (error instanceof HarnessError) return false;
    throw error;
  }
}

function unfinished(id: string): Ask {
  return ask({ id }, "interview", ["interview"], {
    question: "The interview is not finished. What else should this feature do?",
    evidence: [],
    actions: [{ verb: "interview" }],
  });
}

export async function beginInterview(project: Project, idea: string): Promise<Interview> {
  return await resumeInterview(await startFeature(project, idea, { parked: unfinished }));
}

/** Takes up the feature's interview where it was left. */
export async function resumeInterview(feature: Feature): Promise<Interview> {
  const interview = new Interview(feature);
  if (!interview.isQuestionnaire && !hasInterviewer(feature.project)) await interview.useQuestionnaire();
  return interview;
}
