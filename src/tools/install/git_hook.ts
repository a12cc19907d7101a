// The optional pre-commit backstop: one line, put where this repository's own hook manager will run it.
import { basename, dirname, join, relative } from "node:path";
import { askGit, git } from "../../exec/git/git.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { isExecutable } from "../../exec/system/executable.ts";
import { exists, readText } from "../../exec/system/files.ts";
import { type Draft, lineEndOf } from "./draft.ts";
import { PRE_COMMIT_LINE } from "./hook_lines.ts";

const TAG = "# added by agent-harness";
const LINE = `${PRE_COMMIT_LINE} ${TAG}`;
const NEW_SCRIPT = "#!/bin/sh\n# Created by `agent-harness init --git-hook`.\n";
const SHELL_SHEBANG = /^#!.*\b(?:ba|da|k|z)?sh\b.*/;
const NOTE = "the pre-commit line";

const HUSKY_HOOK = ".husky/pre-commit";
const LEFTHOOK_CONFIG = ["lefthook", ".lefthook", ".config/lefthook"];
const LEFTHOOK_FORMATS = ["yml", "yaml", "toml", "json", "jsonc"];
const LEFTHOOK_ENTRY = [
  `pre-commit: ${TAG}`,
  `  commands: ${TAG}`,
  `    agent-harness: ${TAG}`,
  `      run: ${JSON.stringify(PRE_COMMIT_LINE)} ${TAG}`,
].map((line) => `${line}\n`).join("");

export async function addGitHook(draft: Draft): Promise<void> {
  const script = await scriptPath(draft.root);
  const setting = await askGit(draft.root, ["config", "--show-scope", "--get", "core.hooksPath"]);
  const lefthook = LEFTHOOK_CONFIG.find((stem) => variantsOf(draft, stem).length > 0);
  // Husky and lefthook rewrite the scripts that git runs, so the line goes into what those scripts read.
  const huskyFolder = basename(dirname(script)) === "_" && exists(join(draft.root, dirname(script), "h"));
  if (huskyFolder) addToScript(draft, join(script, "../../pre-commit"));
  else if (lefthook) addToLefthook(draft, lefthook);
  else if (/^(?:global|system)/.test(setting ?? "")) {
    leave(draft, script, "serves your other repositories too");
  } else if (exists(join(draft.root, script)) && !isExecutable(join(draft.root, script))) {
    leave(draft, script, "is not executable, so git skips it");
  } else addToScript(draft, script);
}

export async function removeGitHook(draft: Draft, { commonDir }: Repository): Promise<void> {
  const script = await scriptPath(draft.root);
  const isTagged = (path: string): boolean => !!readText(join(draft.root, path))?.includes(TAG);
  // The hook manager may have changed since.
  const plain = relative(draft.root, join(commonDir, "hooks/pre-commit"));
  const scripts = new Set([script, join(script, "../../pre-commit"), HUSKY_HOOK, plain]);
  for (const path of [...scripts].filter(isTagged)) {
    const text = (draft.read(path) ?? "").replace(new RegExp(`\\r?\\n.*${TAG}|^.*${TAG}\\r?\\n`), "");
    draft.write(path, text.replaceAll("\r", "") === NEW_SCRIPT ? undefined : text, { note: NOTE });
  }
  for (const path of LEFTHOOK_CONFIG.flatMap((stem) => variantsOf(draft, `${stem}-local`)).filter(isTagged)) {
    const text = draft.read(path) ?? "";
    const rest = text.replace(new RegExp(`^(?:.*${TAG}\\r?\\n){4}(?![ \\t])`, "m"), "");
    if (rest === text) draft.notices.push(`Kept the entry in ${path}, which you have edited`);
    draft.write(path, rest || undefined, { note: NOTE });
  }
}

/** The script that git runs, wherever `core.hooksPath` points. */
async function scriptPath(root: string): Promise<string> {
  const folder = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  return relative(root, join(folder, "pre-commit"));
}

function addToScript(draft: Draft, path: string): void {
  const preview = readText(join(draft.root, path)) ?? NEW_SCRIPT;
  if (preview.includes("agent-harness hook pre-commit")) return;
  if (preview.startsWith("#!") ? !SHELL_SHEBANG.test(preview) : preview.includes("\0")) {
    return leave(draft, path, "is not a shell script");
  }
  const text = draft.read(path) ?? NEW_SCRIPT;
  // The line goes first, because a script may end in `exec` or `exit`.
  const after = text.startsWith("#!")
    ? text.replace(SHELL_SHEBANG, (shebang) => shebang + lineEndOf(text) + LINE)
    : `${LINE}\n${text}`;
  draft.write(path, after, { note: NOTE, mode: 0o755 });
}

/** Lefthook merges the `-local` config over the shared one. */
function addToLefthook(draft: Draft, stem: string): void {
  const [path = `${stem}-local.yml`] = variantsOf(draft, `${stem}-local`);
  const text = draft.read(path);
  if (text?.includes("agent-harness hook pre-commit")) return;
  const canJoin = /\.ya?ml$/.test(path) && text !== "" && !/pre-commit|^---|^\uFEFF/m.test(text ?? "");
  if (!canJoin) {
    return leave(draft, path, "has settings of yours that the line cannot simply join");
  }
  draft.write(path, LEFTHOOK_ENTRY + (text ?? ""), { note: NOTE });
  draft.notices.push("If lefthook had no pre-commit hook so far, run: lefthook install");
}

function variantsOf({ root }: Draft, stem: string): string[] {
  return LEFTHOOK_FORMATS.map((format) => `${stem}.${format}`).filter((path) => exists(join(root, path)));
}

function leave(draft: Draft, path: string, reason: string): void {
  draft.notices.push(
    `No git hook was added: ${path} ${reason}. Have it run this shell line:\n  ${PRE_COMMIT_LINE}`,
  );
}
