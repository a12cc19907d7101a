// The blocks of plan.md beside its tasks: how each criterion is proven, and any checks of the plan's own.
import type { Proof } from "../chain.ts";
import { normalizeEntry } from "../footprint.ts";
import { oneLine } from "../text.ts";
import { criterionIds } from "./discovery.ts";
import type { Fence, Outline } from "./markdown.ts";
import { type Complain, readFields } from "./task_block.ts";

const PROOF_KEYS = ["criteria", "criterion", "kind", "check", "args", "tests"];
const KINDS = ["new", "preserved", "review"] as const;

/** A task's id after the word makes the block that task's. */
const CHECKS_FENCE = /^checks(?:\s+(.+))?$/i;

export function readProofs({ fences }: Outline, complain: Complain): Proof[] {
  return fences.filter(({ info }) => /^proof(?![\w.-])/i.test(info)).flatMap((fence) =>
    readProof(fence, complain) ?? []
  );
}

/** The blocks of checks by the id of their task. The plan's own are under undefined. */
export function checkFences({ fences }: Outline): Map<string | undefined, Fence[]> {
  return Map.groupBy(
    fences.filter(({ info }) => CHECKS_FENCE.test(info)),
    ({ info }) => CHECKS_FENCE.exec(info)?.[1],
  );
}

/** One `name: command` a line. The command is taken whole, as the shell will get it. */
export function readChecks(fences: Fence[] | undefined, complain: Complain): Record<string, string> {
  const lines = (fences ?? []).flatMap(({ content, start }) =>
    content.split("\n").map((text, offset) => ({ text, line: start + offset + 2 }))
  );
  return Object.fromEntries(lines.flatMap(({ text, line }) => {
    const named = namedCheck(text);
    if (!named && !/^\s*(#|$)/.test(text)) {
      complain(line, `Write a check as "name: command", not "${oneLine(text)}"`);
    }
    return named ? [named] : [];
  }));
}

export function namedCheck(text: string): [name: string, command: string] | undefined {
  const [, name, command] = /^\s*(\w[\w.-]*):\s+(\S.*)$/.exec(text) ?? [];
  return name && command ? [name, command.trim()] : undefined;
}

function readProof(fence: Fence, complain: Complain): Proof | undefined {
  const line = fence.start + 1;
  const fields = readFields(fence, complain, PROOF_KEYS);
  const texts = (key: string): string[] => fields.get(key)?.values.map(({ text }) => text) ?? [];
  const refuse = (message: string): undefined => void complain(line, message);

  const criteria = [...new Set([...texts("criteria"), ...texts("criterion")].flatMap(criterionIds))];
  if (criteria.length === 0) return refuse('The proof names no criterion: add "criteria: [AC1]"');
  const kind = KINDS.find((kind) => kind === (texts("kind")[0]?.toLowerCase() ?? "new"));
  if (!kind) return refuse(`The kind of a proof is one of ${KINDS.join(", ")}`);
  if (kind === "review") return { criteria, kind, check: "", args: [], tests: [], line };

  const [check] = texts("check");
  const tests = texts("tests").map((path) => normalizeEntry(path) ?? "");
  if (!check || tests.length === 0) {
    return refuse('A proof needs a "check" and its "tests", or else "kind: review"');
  }
  if (tests.some((path) => path === "" || path === ".")) {
    return refuse("A proof's tests are files of the repository");
  }
  return { criteria, kind, check, args: texts("args"), tests, line };
}
