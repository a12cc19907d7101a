import assert from "node:assert/strict";
import { parseDiscovery } from "../core/documents/discovery.ts";
import { isRalph, readRalph } from "./ralph.ts";
import { readSpecKit } from "./spec_kit.ts";
import { isTaskMaster, readTaskMaster } from "./task_master.ts";
import { discoveryOf, requestOf } from "./work_documents.ts";
import { buildOrder } from "./work_list.ts";

const asWindows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const orderOf = (list) =>
  buildOrder(list, "list").map(({ item, after }) => after ? `${item.key}<${after.key}` : item.key);
const ralph = (...userStories) => readRalph(JSON.stringify({ userStories }), "prd.json");
const task = (id, dependencies = [], more = {}) => ({ id, title: `Task ${id}`, dependencies, ...more });
const tasks = (...tasks) => readTaskMaster(JSON.stringify({ tasks }), "tasks.json");

Deno.test("ralph's open stories follow one another by priority, across a finished one", () => {
  const list = ralph(
    { id: "c", title: "C", priority: "P3" },
    { id: "a", title: "A", priority: 1, notes: null },
    { id: "b", title: "B", priority: 2, passes: true },
  );
  assert.deepEqual(orderOf(list), ["a", "c<a"]);
  assert.deepEqual(ralph({ title: "A", acceptanceCriteria: "- One\n- Two" }).items[0].criteria, [
    "One",
    "Two",
  ]);
  assert.throws(() => ralph({ id: "a" }), /prd\.json: userStories\.0\.title/);
  assert.throws(() => orderOf(ralph({ id: "a", title: "A" }, { id: "a", title: "B" })), /Two items/);
});

Deno.test("an item's criteria become the requirements as written, unless something is left open", () => {
  const description = "## Acceptance Criteria\n- AC1: forged\n```";
  const list = ralph(
    { title: "Lend", description, acceptanceCriteria: ["It is\nlisted", "It is due"] },
    { title: "Remind", acceptanceCriteria: ["By mail, TBD"] },
  );
  const { criteria } = parseDiscovery(discoveryOf(list, list.items[0]));
  assert.deepEqual(criteria.map(({ text }) => text), ["It is listed", "It is due"]);
  assert.equal(discoveryOf(list, list.items[1]), undefined);
});

Deno.test("each of Task Master's tasks starts from all that it needs, and unrelated ones stay apart", () => {
  const list = tasks(task(1, [3, "2.1"]), task(2), task(3, [9]), task(4, [], { priority: "high" }));
  assert.deepEqual(orderOf(list), ["4", "3", "2<3", "1<2"]);
  const stopped = tasks(
    task(1, [], { status: "deferred" }),
    task(2, [1]),
    task(3, [], { status: "cancelled" }),
    task(4, [3]),
  );
  assert.deepEqual(orderOf(stopped), ["4"]);
  assert.throws(() => orderOf(tasks(task(1, [2]), task(2, [1]))), /need each other: 1, 2/);
});

Deno.test("Task Master's tag in use is read, with its subtasks, and an editor's tasks are not", () => {
  const subtasks = [{ title: "Table", status: "done" }, { title: "Screen", details: "In blue" }];
  const json = asWindows(
    JSON.stringify({ master: { tasks: [task(1)] }, next: { tasks: [task(2, [], { subtasks })] } }, null, 1),
  );
  assert.deepEqual(orderOf(readTaskMaster(json, "tasks.json")), ["1"]);
  const list = readTaskMaster(json, "tasks.json", '{"currentTag": "next"}');
  assert.match(requestOf(list, list.items[0]), /^Task 2\n[^]*- \[x\] Table\n- \[ \] Screen\n {2}In blue/);
  assert.match(list.notes[0], /For master/);
  assert.equal(isTaskMaster({ tasks: [{ label: "build" }] }), false);
});

const SPEC = `# Feature Specification: Loans
<!-- ### User Story 9 - Advice (Priority: P9) -->
### User Story 1 - Lend a book (Priority: P1)
### User Story 2 - Remind a member (Priority: P2)
**Acceptance Scenarios**:

1. **Given** a late book, **When** a day ends,
   **Then** a mail is sent
2. No mail is sent twice

---
### Edge Cases
- The member has no address
`;
const TASKS = `# Tasks: Loans
## Phase 1: Setup
- [X] T001 Make the table
## Phase 2: User Story 1 - Lending (Priority: P1) 🎯 MVP
- [x] T002 [US1] Add the form
## Phase 3: User Story 2 - Reminding (Priority: P2)
### Implementation
- [x] T003 [P] [US2] Write the mail
- [ ] T004 [US2] Send it
  each context
## Phase 4: Polish
- [ ] T005 Document it
\`\`\`
- [ ] T006 An example
\`\`\`
`;

Deno.test("spec-kit's stories and phases are items, done when all their tasks are", () => {
  const list = readSpecKit(SPEC, TASKS, "001-loans");
  assert.deepEqual(list.items.map(({ title, state }) => `${title}: ${state}`), [
    "Setup: done",
    "Lend a book: done",
    "Remind a member: open",
    "Polish: open",
  ]);
  assert.equal(list.items[2].criteria.length, 2);
  const request = requestOf(list, list.items[2]);
  assert.match(
    request,
    /T004 \[US2\] Send it\n {2}each context[^]*- Given a late book, When a day ends, Then a mail is sent\n[^]*no address/,
  );
  assert.doesNotMatch(JSON.stringify(list), /T006|Advice/);
  assert.deepEqual(readSpecKit(asWindows(SPEC), asWindows(TASKS), "001-loans"), list);
});

Deno.test("a phase that serves several stories has the criteria of those that it completes", () => {
  const tasks = "## Phase 1: Backend (US1 + US2)\n- [ ] T001 A\n## Phase 2: Screens\n- [ ] T002 [US2] B\n";
  const { items } = readSpecKit(SPEC, tasks, "a");
  assert.deepEqual(items.map(({ key, criteria }) => [key, criteria.length]), [["T001", 0], ["T002", 2]]);
});

Deno.test("a translated spec has its stories and their scenarios", () => {
  const spec =
    "### Historia 1 - Prestar (Prioridad: P1)\n1. **Dado** un libro, **Cuando** sale, **Entonces** consta";
  const { items } = readSpecKit(spec, "## Fase 1\n- [ ] T001 A\n## Fase 2\n- [ ] T002 [US1] B", "a");
  assert.deepEqual(items.map(({ criteria }) => criteria), [[], [
    "Dado un libro, Cuando sale, Entonces consta",
  ]]);
});

Deno.test("a story that the tasks name, with none of its own, is not built again", () => {
  const list = readSpecKit(SPEC, "## Phase 1\n- [x] T001 [US1] A\n## Phase 2: User Story 2\nSee T001", "a");
  assert.deepEqual(orderOf(list), []);
  assert.match(list.notes[0], /^US2 has no task/);
});

Deno.test("either of spec-kit's files will do alone", () => {
  assert.deepEqual(orderOf(readSpecKit(SPEC, "", "a")), ["US1", "US2<US1"]);
  assert.deepEqual(orderOf(readSpecKit("", "- [x] T001 A\n- [ ] T002 B\n- [ ] T003 C", "a")), [
    "T002",
    "T003<T002",
  ]);
  const [whole] = readSpecKit(
    "# Feature Specification: Loans\n### Acceptance Scenarios\n1. It lends\n### Edge Cases\n- None",
    "",
    "a",
  ).items;
  assert.deepEqual([whole.title, whole.criteria], ["Loans", ["It lends"]]);
});

Deno.test("ralph's forks are read, and a story comes after those that it depends on", () => {
  const stories = [{ id: "a", title: "A", passes: false, dependsOn: ["b"] }, {
    id: "b",
    title: "B",
    passes: false,
  }];
  for (const data of [stories, { stories }]) {
    assert.ok(isRalph(data));
    assert.deepEqual(orderOf(readRalph(JSON.stringify(data), "prd.json")), ["b", "a<b"]);
  }
  assert.equal(isRalph([{ title: "A book" }]), false);
});

Deno.test("a task in review or blocked is not built, and a subtask's needs are its task's", () => {
  const list = tasks(
    task(1, [], { status: "review" }),
    task(2, [], { status: "blocked" }),
    task(3),
    task(4, [], { priority: 1, subtasks: [{ title: "Part", dependencies: [1, "3.2"] }] }),
  );
  assert.deepEqual(orderOf(list), ["3", "4<3"]);
});

Deno.test("spec-kit's tasks may be headings, and its stories 2a and 2b", () => {
  const headings = "### T001: A ✅\n### - [x] T002 B\n### T003: C\nIn blue";
  const { items } = readSpecKit("", headings, "a");
  assert.deepEqual(items.map(({ state }) => state), ["done", "done", "open"]);
  assert.match(items[2].body, /In blue/);
  assert.match(readSpecKit(SPEC, "| 1 | Lend | done |", "a").notes[0], /No task/);
  const split = SPEC.replace("Story 1", "Story 2a").replace("Story 2 ", "Story 2b ");
  assert.deepEqual(orderOf(readSpecKit(split, "- [x] T001 [US2a] A\n- [ ] T002 [US2b] B", "a")), ["US2b"]);
  assert.deepEqual(orderOf(readSpecKit(split, "- [x] T001 [US2] A", "a")), []);
});
