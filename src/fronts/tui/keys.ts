// The one table of keys. It drives the handlers, the footer, the help screen and the key sheet in the docs.
import { openFindings } from "../../core/asks/breaker.ts";
import { DRAFTS } from "../../core/chain.ts";
import type { Facts } from "../../core/facts.ts";
import type { Card } from "../../engine/harness/board.ts";
import { isInterview, wordsFor } from "../../engine/harness/pure.ts";
import {
  changeBudget,
  editDocument,
  openChange,
  openReview,
  remarkOnArchitecture,
  sayNo,
  sayYes,
  wordsOnShow,
} from "./actions/approval.ts";
import { acceptDialog } from "./actions/dialogs.ts";
import { responseTo, retry } from "./actions/inbox.ts";
import { askForIdea, editDiscovery, leaveInterview, proceed, useQuestionnaire } from "./actions/interview.ts";
import { awaitsLanding, landAll, landFeature, prune, undoLanding } from "./actions/landing.ts";
import {
  abandonFeature,
  addFeature,
  moveFeature,
  startLoop,
  stopLoop,
  togglePause,
} from "./actions/queue.ts";
import { dismissFinding, reviseFeature } from "./actions/steering.ts";
import type { Conversation } from "./conversation.ts";
import { editText } from "./editor.ts";
import { MAIN_SCREENS, type Review, type ScreenName, type Ui } from "./ui.ts";
import { isAboutArchitecture } from "./waiting.ts";

export interface Binding {
  keys: string[];
  help: string;
  /** Its label in the footer, if it belongs there now. */
  label(ui: Ui): string | undefined;
  /** What the key at this index does now, or undefined if it does not apply. */
  action(ui: Ui, index: number): (() => unknown) | undefined;
  /** Why it does not apply, for a person who presses it anyway. */
  otherwise?: string;
}

export interface KeyGroup {
  title: string;
  /** Where it applies. `field` is wherever text is being typed. */
  scopes: (ScreenName | "dialog" | "field")[];
  bindings: Binding[];
}

type Absent = false | undefined;

interface BindingOptions<Subject> {
  label?: string | ((ui: Ui, subject: Subject) => string | Absent);
  /** What the key acts on. While there is no such thing, the key is off. */
  on(ui: Ui): Subject | Absent;
  run(ui: Ui, subject: Subject, index: number): unknown;
  otherwise?: string;
}

function bind<Subject>(keys: string, help: string, options: BindingOptions<Subject>): Binding {
  const { label, on, run, otherwise } = options;
  return {
    keys: keys.split(" "),
    help,
    otherwise,
    label(ui) {
      const subject = on(ui);
      return (subject && (typeof label === "function" ? label(ui, subject) : label)) || undefined;
    },
    action(ui, index) {
      const subject = on(ui);
      return subject ? () => run(ui, subject, index) : undefined;
    },
  };
}

const always = (): true => true;
const open = ({ selected }: Ui): Card | Absent => !selected?.facts.progress.closed && selected;
const parked = ({ selected }: Ui): Card | Absent => selected?.status.status === "parked" && selected;
const waiting = ({ selected }: Ui): Card | Absent => responseTo(selected) && selected;
const reviewing = (fits: (facts: Facts) => boolean) => (ui: Ui): Review | Absent => {
  const card = open(ui);
  return card && fits(card.facts) && ui.review;
};
const reviewingPlan = reviewing((facts) => !isAboutArchitecture(facts));
const reviewingDesigned = reviewing(({ chain }) => chain.architecture !== undefined);
const listening = ({ conversation }: Ui): Conversation | Absent =>
  !conversation?.thinkingSince && conversation;
const choosing = ({ conversation }: Ui): Conversation | Absent => !!conversation?.suggestion && conversation;

/** Keys that come in pairs: back, then forwards. */
const direction = (index: number): 1 | -1 => index % 2 === 0 ? -1 : 1;

function edit(keys: string, help: string, ...moves: Move[]): Binding {
  return bind(keys, help, {
    on: (ui) => ui.field,
    run: (_, field, index) => field[moves[index % moves.length] ?? "end"](),
  });
}

function choose(key: string, help: string, index: number): Binding {
  return bind(key, help, {
    label: (_, { name }) => name.toLowerCase(),
    on: (ui: Ui) => ui.choices[index],
    run: (_, choice) => choice.next(),
  });
}

type Move = "left" | "right" | "up" | "down" | "home" | "end" | "backspace" | `delete${"" | "Word" | "Line"}`;

/** The first binding that applies takes the key, and the footer lists them in this order. */
export const KEYS: KeyGroup[] = [
  {
    title: "Dialogs",
    scopes: ["dialog"],
    bindings: [
      bind("y", "Confirm", { label: "yes", on: (ui) => ui.dialog?.kind === "confirm", run: acceptDialog }),
      bind("Enter", "Send the text, or close a notice", {
        label: (ui) => ui.field ? "send" : "close",
        on: (ui) => ui.dialog?.kind !== "confirm",
        run: acceptDialog,
      }),
      bind("n", "Decline", {
        label: "no",
        on: (ui) => ui.dialog?.kind === "confirm",
        run: (ui) => ui.dialog = undefined,
      }),
      bind("Esc", "Cancel", {
        label: (ui) => ui.field && "cancel",
        on: always,
        run: (ui) => ui.dialog = undefined,
      }),
    ],
  },
  {
    title: "Interview",
    scopes: ["interview"],
    bindings: [
      bind("Enter", "Give the answer; after the last one, queue the feature", {
        label: (_, { turn, failure, field }) =>
          turn || field.text ? "answer" : failure ? "try again" : "queue it",
        on: listening,
        run: proceed,
      }),
      bind("↑ ↓", "Pick a suggested answer", {
        on: choosing,
        run: (_, conversation, index) => conversation.choose(direction(index)),
      }),
      bind("Tab", "Edit the suggested answer", {
        on: choosing,
        run: (_, { field, suggestion = "" }) => field.replace(suggestion),
      }),
      bind("Shift-Tab", "Go back a question", {
        label: "back",
        on: (ui) => !!ui.conversation?.index && listening(ui),
        run: (_, conversation) => conversation.back(),
      }),
      bind("Ctrl-T", "Go on with the built-in questionnaire, without the agent", {
        label: (_, { failure }) => failure && "questionnaire",
        on: (ui: Ui) => !ui.conversation?.interview.isQuestionnaire && listening(ui),
        run: (_, conversation) => useQuestionnaire(conversation),
      }),
      bind("Esc", "Leave; the interview is kept", {
        label: "leave",
        on: (ui) => ui.conversation,
        run: leaveInterview,
      }),
      bind("Ctrl-O", "Open discovery.md in $EDITOR", {
        label: (_, { turn }) => !turn && "edit the document",
        on: listening,
        run: editDiscovery,
      }),
    ],
  },
  {
    title: "Choices",
    scopes: ["dialog", "interview"],
    bindings: [
      choose("Tab", "Step through the first choice on show, such as the track", 0),
      choose("b", "For a landing, whether to bump the version", 1),
      choose("r", "For a landing, whether to pay for repairs", 2),
    ],
  },
  {
    title: "Typing",
    scopes: ["field"],
    bindings: [
      bind("Ctrl-J Alt-Enter", "Start a new line", {
        label: "new line",
        on: (ui) => ui.field,
        run: (_, field) => field.insert("\n"),
      }),
      bind("Ctrl-G", "Write the text in $EDITOR", {
        label: "editor",
        on: (ui) => ui.field,
        run: async (ui, field) => field.replace(await editText(ui.terminal, field.text)),
      }),
      edit("← → ↑ ↓", "Move the cursor", "left", "right", "up", "down"),
      edit("Home End Ctrl-A Ctrl-E", "Go to the start or end of the line", "home", "end"),
      edit("Backspace Delete", "Delete a character", "backspace", "delete"),
      edit("Ctrl-W Ctrl-U", "Delete back a word, or to the start of the line", "deleteWord", "deleteLine"),
    ],
  },
  {
    title: "Yes or no",
    scopes: ["approval", "change"],
    bindings: [
      bind("a", "Approve what is on show: a plan, an amendment, an architecture or a change", {
        label: (_, { verb }) => verb.toLowerCase(),
        on: wordsOnShow,
        run: sayYes,
        otherwise: "This is not waiting for you",
      }),
      bind("r", "Reject it, with feedback", {
        label: "reject",
        on: wordsOnShow,
        run: sayNo,
        otherwise: "This is not waiting for you",
      }),
    ],
  },
  {
    title: "A plan or an architecture",
    scopes: ["approval"],
    bindings: [
      bind("b", "Change the budget", { label: "budget", on: reviewingPlan, run: changeBudget }),
      bind("e E", "Edit it, or discovery.md, in $EDITOR", {
        label: "edit",
        // While an amendment waits, an edit would be to the plan in force, not the one on show, and would void it.
        on: (ui: Ui) => wordsOnShow(ui)?.subject !== "amendment" && open(ui),
        run(ui, card, index) {
          const own = isAboutArchitecture(card.facts) ? DRAFTS.architect : DRAFTS.planner;
          return editDocument(ui, card, index === 0 ? own : DRAFTS.interviewer);
        },
      }),
      bind("R", "Reject the architecture that a plan rests on", {
        label: (ui) => reviewingPlan(ui) && "redesign",
        on: reviewingDesigned,
        run: (ui, { id }) => sayNo(ui, wordsFor("architecture", id)),
      }),
      bind("d", "Add a remark to the architecture, for later agents", {
        label: (ui) => !reviewingPlan(ui) && "discuss",
        on: reviewingDesigned,
        run: remarkOnArchitecture,
      }),
    ],
  },
  {
    title: "A feature that waits",
    scopes: ["monitor", "inbox", "report"],
    bindings: [
      bind("Enter", "Give it what it waits for: an answer, a decision or the rest of its interview", {
        label: (_, card) => responseTo(card)?.label,
        on: waiting,
        run: (ui, card) => responseTo(card)?.run(ui, card),
        otherwise: "This feature is not waiting for you",
      }),
    ],
  },
  {
    title: "Landing and steering",
    scopes: ["monitor", "inbox", "report", "change"],
    bindings: [
      bind("L", "Land the feature on its base branch, if the checks pass there", {
        label: (_, card) => awaitsLanding(card) && "land",
        on: ({ selected }) => !!selected?.status.commit && selected.feature.exists && selected,
        run: landFeature,
        otherwise: "Only a feature that was committed in this clone can be landed",
      }),
      bind("A", "Land all that are committed and have no pull request", {
        label: (ui, cards) => ui.screen === "report" && cards.length > 1 && "land all",
        on({ board }) {
          const cards = board.cards.filter(awaitsLanding);
          return cards.length > 0 && cards;
        },
        run: landAll,
        otherwise: "No feature waits to land",
      }),
      bind("U", "Take a landed feature back", {
        label: "undo",
        on: ({ selected }) => !!selected?.status.landed && selected,
        run: undoLanding,
        otherwise: "Only a feature that has landed can be taken back",
      }),
      bind("e", "Revise it: say what should change, at any stage", {
        label: (_, { status }) => (status.status === "running" || status.commit !== null) && "revise",
        on: (ui) => ui.selected?.status.commit ? ui.selected : open(ui),
        run: reviseFeature,
        otherwise: "Only an open or committed feature can be revised",
      }),
      bind("D", "Dismiss a reviewer's finding, on the record", {
        label: (ui) => parked(ui) && "dismiss",
        on(ui) {
          const card = open(ui);
          return card && openFindings(card.facts.progress).length > 0 && card;
        },
        run: dismissFinding,
        otherwise: "No reviewer's finding stands against this feature",
      }),
    ],
  },
  {
    title: "The queue",
    scopes: ["monitor", "inbox", "report"],
    bindings: [
      bind("s", "Start the loop, with a limit in dollars; it stays up after you quit", {
        label: (ui) => ui.board.cards.some(({ status }) => status.status === "pending") && "start",
        on: (ui) => !ui.loop.isRunning,
        run: startLoop,
        otherwise: "The loop is running already",
      }),
      bind("r", "Requeue it with no answer, once you have mended the cause", {
        label: (_, card) => responseTo(card)?.need === "question" && "retry",
        on: (ui: Ui) => !isInterview(ui.selected?.status.question) && open(ui),
        run: (ui, card) => retry(ui, card),
      }),
      bind("R", "Requeue it though the checks fail on the base", {
        label: "go on anyway",
        on: (ui) => ui.selected?.status.question?.actions.some(({ red_base }) => red_base) && parked(ui),
        run: (ui, card) => retry(ui, card, { redBase: true }),
      }),
      bind("n", "Start a new feature with an interview", {
        label: (ui) => ui.main !== "report" && "new",
        on: always,
        run: askForIdea,
      }),
      bind("a", "Queue a request as it is, with no interview", {
        label: (ui) => ui.main === "monitor" && "add",
        on: always,
        run: addFeature,
      }),
      bind("p", "Pause the queue, or end the pause", {
        label: (ui) => ui.board.paused ? "resume" : ui.loop.isRunning && "pause",
        on: always,
        run: togglePause,
      }),
      bind("S", "Stop the loop", {
        label: "stop",
        on: (ui) => ui.loop.isRunning,
        run: stopLoop,
        otherwise: "No loop is running",
      }),
      bind("v", "View the plan and the architecture", {
        label: (_, card) => responseTo(card)?.run !== openReview && "plan",
        on: ({ selected }) =>
          (selected?.facts.chain.plan ?? selected?.facts.chain.architecture) && selected.feature.exists &&
          selected,
        run: openReview,
        otherwise: "There is no plan to show yet",
      }),
      bind("c", "View the change, with its proofs, reviews and dependencies", {
        label: (_, { status }) => status.status === "done" && "change",
        on: ({ selected }) => selected?.facts.progress.approval && selected,
        run: openChange,
        otherwise: "Nothing is changed before the plan is approved",
      }),
      bind("K J", "Move the feature up or down the queue", {
        on: open,
        run: (ui, card, index) => moveFeature(ui, card, direction(index)),
        otherwise: "Only an open feature has a place in the queue",
      }),
      bind("P", "Free what closed features hold", { on: always, run: prune }),
      bind("x", "Abandon the feature", {
        label: (_, { status }) => status.status === "parked" && "abandon",
        on: open,
        run: abandonFeature,
        otherwise: "Only an open feature can be abandoned",
      }),
    ],
  },
  {
    title: "Getting around",
    scopes: [...MAIN_SCREENS, "approval", "change", "interview", "help"],
    bindings: [
      bind("↑ ↓ k j", "Select a feature, or scroll", {
        label: (ui) =>
          ui.screen === ui.main ? ui.listed.length > 1 && "select" : !ui.conversation && "scroll",
        on: (ui) => !ui.field,
        run: (ui, _, index) =>
          ui.screen === ui.main ? ui.step(direction(index)) : ui.viewport.scroll(direction(index)),
      }),
      bind("← → Shift-Tab Tab h l", "Switch tabs", {
        label: (ui) => !["inbox", "report", "help"].includes(ui.screen) && ui.selected && "tabs",
        on: (ui) => ui.screen !== "interview",
        run(ui, _, index) {
          ui.tab += direction(index);
          ui.viewport.reset();
        },
      }),
      bind("PgUp PgDn Ctrl-U Ctrl-D", "Scroll by a page", {
        label: (ui) => ui.screen === "metrics" && "scroll",
        on: always,
        run: (ui, _, index) => ui.viewport.page(direction(index)),
      }),
      bind("g G", "Scroll to the start or end", {
        on: (ui) => !ui.field,
        run: (ui, _, index) => ui.viewport.scroll(direction(index) * Infinity),
      }),
      bind(MAIN_SCREENS.map((_, index) => index + 1).join(" "), `Go to the ${MAIN_SCREENS.join(", ")}`, {
        on: (ui) => !ui.conversation,
        run: (ui, _, index) => ui.show(MAIN_SCREENS[index] ?? "monitor"),
      }),
      bind("Esc", "Go back", {
        label: "back",
        on: (ui) => ui.screen !== "monitor",
        run: (ui) => ui.help ? ui.help = false : ui.show(ui.overlay ? ui.main : "monitor"),
      }),
      bind("?", "Show these keys; in the interview, while the answer is empty", {
        on: (ui) => !ui.field?.text,
        run(ui) {
          ui.help = !ui.help;
          ui.viewport.reset();
        },
      }),
      bind("q Ctrl-C", "Quit; a running loop goes on", {
        label: (ui) => ui.screen === ui.main && "quit",
        on: (ui) => !ui.conversation,
        run: (ui) => ui.terminal.quit(),
      }),
    ],
  },
];

/** The bindings that could apply now, the most specific first. */
export function bindingsFor(ui: Ui): Binding[] {
  const scopes = [ui.dialog ? "dialog" : ui.screen, ui.field && "field"];
  return KEYS.filter((group) => group.scopes.some((scope) => scopes.includes(scope)))
    .flatMap(({ bindings }) => bindings);
}
