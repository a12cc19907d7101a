// The commands that a project's CI runs on every change, as far as they would also run here.
import { shellWord } from "../../../core/text.ts";
import { at, list, table } from "../data.ts";
import type { ProjectFiles } from "./files.ts";
import { onlyChecks } from "./scripts.ts";
import type { InCi } from "./toolchain.ts";

interface Step {
  script: unknown;
  env: Record<string, unknown>;
  source: string;
}

/** One program with plain arguments: no variable, pipe, redirection or second command. */
const PLAIN = /^[\w ./:=,+@*"'-]+$/;

export function ciCommands(files: ProjectFiles): InCi {
  const lines = [...githubSteps(files), ...gitlabSteps(files)].flatMap(({ script, env, source }) => {
    const text = typeof script === "string" ? script.replace(/\s*\\\n\s*/g, " ") : "";
    const variables = Object.entries(env).map(([name, value]) => [name, String(value)] as const);
    const dependsOnCi = variables.some(([name, value]) => !/^\w+$/.test(name) || value.includes("$"));
    if (dependsOnCi || /^\s*(?:cd|pushd|export|source|if|for|\.)\s/m.test(text) || !onlyChecks(text)) {
      return [];
    }
    const prefix = variables.map(([name, value]) => `${name}=${shellWord(value)} `).join("");
    return text.split("\n").map((line) => ({ line: line.trim(), prefix, source }));
  });
  return (pattern) => {
    const found = lines.filter(({ line }) => pattern.test(line));
    // Where there are several, each may cover only a part.
    const [only] = new Set(found.map(({ line }) => line)).size === 1 ? found : [];
    return only && PLAIN.test(only.line)
      ? { command: only.prefix + only.line, source: only.source }
      : undefined;
  };
}

function githubSteps(files: ProjectFiles): Step[] {
  return files.matching(/^\.github\/workflows\/[^/]+\.ya?ml$/).flatMap((source) => {
    const workflow = files.data(source);
    if (!runsOnChanges(at(workflow, "on")) || /deploy|publish|release/i.test(source)) return [];
    const isAtTop = (scope: unknown): boolean => !at(scope, "defaults", "run", "working-directory");
    return Object.values(table.parse(at(workflow, "jobs")))
      .filter((job) => isAtTop(workflow) && isAtTop(job) && !/windows/i.test(String(at(job, "runs-on"))))
      .filter((job) => !hasAny(job, ["environment", "services"]))
      .flatMap((job) =>
        list.parse(at(job, "steps")).filter((step) =>
          !hasAny(step, ["if", "working-directory", "continue-on-error"])
        )
          .map((step) => ({
            script: at(step, "run"),
            env: { ...table.parse(at(job, "env")), ...table.parse(at(step, "env")) },
            source,
          }))
      );
  });
}

function runsOnChanges(on: unknown): boolean {
  const events = typeof on === "string" || Array.isArray(on) ? [on].flat() : Object.keys(table.parse(on));
  return events.includes("pull_request") ||
    (events.includes("push") && (!at(on, "push", "tags") || !!at(on, "push", "branches")));
}

function gitlabSteps(files: ProjectFiles): Step[] {
  const source = ".gitlab-ci.yml";
  return Object.entries(table.parse(files.data(source)))
    .filter(([name, job]) =>
      !name.startsWith(".") && !hasAny(job, ["environment", "services", "when", "allow_failure"])
    )
    .map(([, job]) => ({
      script: [at(job, "script")].flat(2).join("\n"),
      env: table.parse(at(job, "variables")),
      source,
    }));
}

function hasAny(data: unknown, keys: string[]): boolean {
  return keys.some((key) => at(data, key));
}
