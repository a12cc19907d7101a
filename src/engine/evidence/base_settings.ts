// Puts back whatever the base judged its code by: tests, fixtures, tool settings, and the scripts that its checks run.
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { salvageJson } from "../../core/documents/json_file.ts";
import { isToolSettings } from "../../core/test_files.ts";
import { normalizeText } from "../../core/text.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { textsOf, withTestsOf } from "./proof_trees.ts";

/** Manifests also say what the code depends on, which has to stay. These are the keys that judge it. */
const JUDGING_KEYS: Record<string, string[]> = {
  "package.json": [
    "scripts",
    "jest",
    "mocha",
    "ava",
    "tap",
    "c8",
    "nyc",
    "eslintConfig",
    "eslintIgnore",
    "prettier",
  ],
  "deno.json": ["tasks", "test", "lint", "fmt", "exclude", "compilerOptions"],
  "composer.json": ["scripts"],
  "pyproject.toml": ["pytest", "ruff", "mypy", "pyright", "pylint", "coverage", "tox"].map((tool) =>
    `tool.${tool}`
  ),
  "Cargo.toml": ["lints", "workspace.lints"],
};

const TASK_FILES: Record<string, RegExp> = {
  make: /^(?:GNUm|[Mm])akefile$/,
  just: /^\.?[Jj]ustfile$/,
  task: /^Taskfile\.ya?ml$/,
};

/** `touched` lists what the change has altered of all that. With none, the base's checks have nothing new to say. */
export async function asTheBaseJudged(
  snapshots: Snapshots,
  base: string,
  changeset: string,
  commands: string[],
): Promise<{ tree: string; touched: string[] }> {
  const back = await snapshots.changes(changeset, base);
  const words = await wordsOf(snapshots, base, commands);
  const isSetting = (path: string): boolean =>
    isToolSettings(path) || words.has(path) && isScript(path) || basename(path) === "conftest.py" ||
    Object.entries(TASK_FILES).some(([program, name]) => words.has(program) && name.test(path));
  const withOldTests = await withTestsOf(snapshots, changeset, base, {});
  const laid = await snapshots.overlay(withOldTests, back.filter(({ path }) => isSetting(path)));

  const manifests = back.map(({ path }) => path).filter((path) =>
    Object.hasOwn(JUDGING_KEYS, basename(path))
  );
  const old = await textsOf(snapshots, base, manifests);
  const edits = new Map([...await textsOf(snapshots, changeset, manifests)].flatMap(([path, text]) => {
    const restored = old.has(path) && withKeysOf(path, text, old.get(path) ?? "");
    return restored ? [[path, restored] as const] : [];
  }));
  const tree = await snapshots.edit(laid, edits);

  // A new test, or one more in an inline module, takes nothing away. A new setting may.
  const touched: string[] = [];
  for (const { path, added: isNew } of await snapshots.changes(tree, changeset)) {
    if (
      isSetting(path) ||
      !isNew && (!path.endsWith(".rs") || /^-(?!--)/m.test(await snapshots.patch(tree, changeset, [path])))
    ) touched.push(path);
  }
  return { tree, touched };
}

/** Source that a check merely runs, or lints, is no script of its own. */
function isScript(path: string): boolean {
  return /\.(?:sh|bash)$|^(?:scripts?|bin|tools|ci)\/|^[^/]*(?:check|test|lint)[^/]*$/.test(path) &&
    !path.startsWith("src/");
}

/** The words of the commands, and of the package's scripts that those name. */
async function wordsOf(snapshots: Snapshots, base: string, commands: string[]): Promise<Set<string>> {
  const paths = ["package.json"];
  const [manifest = ""] = (await (await snapshots.tree(base, paths)).read(paths)).values();
  const scripts = tableOf(tableOf(salvageJson(manifest)).scripts);
  const split = (text: unknown): string[] =>
    String(text).match(/[\w@:./-]+/g)?.map((word) => word.replace(/^\.\//, "")) ?? [];
  const words = new Set(commands.flatMap(split));
  for (const word of words) {
    if (Object.hasOwn(scripts, word)) { for (const more of split(scripts[word])) words.add(more); }
  }
  return words;
}

/** Undefined if none of those keys differs, or if the manifest cannot be read. */
function withKeysOf(path: string, text: string, old: string): string | undefined {
  const isToml = path.endsWith(".toml");
  const [now, before] = [text, old].map(normalizeText).map((each) =>
    tableOf(isToml ? salvageToml(each) : salvageJson(each))
  );
  const unchanged = JSON.stringify(now);
  for (const key of JUDGING_KEYS[basename(path)] ?? []) {
    const [outer = "", inner] = key.split(".");
    const [to, from] = [now, before].map((table) => tableOf(inner ? table?.[outer] : table));
    const name = inner ?? outer;
    if (!to || !from) continue;
    // A script that is only new is run by no check of the base's, unless it goes before or after one.
    const added = /^(?:scripts|tasks)$/.test(name)
      ? Object.entries(tableOf(to[name])).filter(([script]) => !/^(?:pre|post)/.test(script))
      : [];
    const restored = added.length > 0 ? { ...Object.fromEntries(added), ...tableOf(from[name]) } : from[name];
    if (isDeepStrictEqual(restored, to[name])) continue;
    if (restored === undefined) delete to[name];
    else to[name] = restored;
  }
  if (JSON.stringify(now) === unchanged) return undefined;
  return `${isToml ? stringifyToml(now) : JSON.stringify(now, null, /^[ \t]+/m.exec(text)?.[0])}\n`;
}

function salvageToml(text: string): unknown {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

function tableOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? value as Record<string, unknown> : {};
}
