// Checks the project's own settings, which count on every front, installed or not.
import { join } from "node:path";
import { askGit } from "../../../exec/git/git.ts";
import { readText } from "../../../exec/system/files.ts";
import { VERSION } from "../../../exec/system/self.ts";
import { signingKey } from "../../attestation/key.ts";
import { signerOf, SIGNERS_FILE } from "../../attestation/signers.ts";
import { loadConfig } from "../../project/config.ts";
import { unknownKeyWarnings } from "../../project/config_keys.ts";
import { RULES_FILE } from "../../project/has_rules.ts";
import { readSkills, skillProblems } from "../../project/skills.ts";
import { loadRules } from "../../rules/rules_file.ts";
import type { Site } from "../site.ts";
import { type Finding, info, warning } from "./finding.ts";

export function checkProgram(): Finding[] {
  return [info("binary_version", `agent-harness ${VERSION}`)];
}

export function checkConfig({ root, mode }: Site): Finding[] {
  if (mode === "plugin") return [];
  return unknownKeyWarnings(root, loadConfig(root)).map((message) => warning("config_unknown_key", message));
}

export function* checkRules({ root, mode }: Site): Iterable<Finding> {
  if (mode === "local" && !loadRules(root)) {
    yield info("rules_missing", `There is no ${RULES_FILE}, so no architecture rule applies`);
  }
}

export function checkSkills({ root }: Site): Finding[] {
  return skillProblems(readSkills(root)).map((problem) => warning("skill_invalid", problem));
}

export async function* checkKey({ root, mode }: Site): AsyncIterable<Finding> {
  if (mode === "plugin") return;
  const [{ id }, signers] = [await signingKey(), readText(join(root, SIGNERS_FILE))];
  const line = `${await askGit(root, ["config", "user.email"]) || "*"} ${id}`;
  yield signers === undefined || signerOf(signers, id, new Date().toISOString())
    ? info("signing_key", `Your line for ${SIGNERS_FILE}: ${line}`)
    : warning(
      "signer_unknown",
      `${SIGNERS_FILE} lacks your key, so your features would not verify`,
      `Commit this line to it: ${line}`,
    );
}
