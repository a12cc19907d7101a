// A repository as one text file: its commits as a fast-import stream, then each file that they lack.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Script } from "../support/scripted_agent.ts";
import { TestProject } from "../support/project.ts";

const COMMITS = "git fast-import";
const STATE = ".git/agent-harness";
/** A cache, and logs that nothing reads back. */
const LEFT_OUT = /^\.git\/agent-harness\/(?:graph|logs)\//;

const fileOf = (name: string) => new URL(`${name}.txt`, import.meta.url);

/** What depends on where the repository is: its path, and the names of the ledgers' copies. */
function placeholders({ root }: TestProject): string[][] {
  const hash = (path) => createHash("sha256").update(join(root, path)).digest("hex").slice(0, 16);
  const ledgers = ["specs/_queue.json", "specs/_answers.json"];
  return [["{{root}}", root], ...ledgers.map((path) => [`{{hash of the path of ${path}}}`, hash(path)])];
}

/** A repository with no commit. Its agent has a fixed name on PATH, since an approval signs the config. */
export async function emptyProject(script?: Script): Promise<TestProject> {
  const project = await TestProject.create({ config: null, script });
  await project.git("rm", "--quiet", "-r", ".");
  await project.git("update-ref", "-d", "HEAD");
  const command = project.agent.command.map((word) => `'${word}'`).join(" ");
  writeFileSync(join(project.bin, "scripted-agent"), `#!/bin/sh\nexec ${command}\n`, { mode: 0o755 });
  return project;
}

export async function save(project: TestProject, name: string): Promise<void> {
  const state = join(project.root, STATE);
  const stored = (existsSync(state) ? readdirSync(state, { recursive: true }) : [])
    .map((path) => `${STATE}/${path}`)
    .filter((path) => !LEFT_OUT.test(path) && statSync(join(project.root, path)).isFile());
  const uncommitted = (await project.git("ls-files", "--others", "--modified")).split("\n").filter(Boolean);
  const sections = [[COMMITS, await project.git("fast-export", "--all") + "\n"]];
  for (const path of [".git/info/exclude", ...stored.sort(), ...uncommitted]) {
    const bytes = readFileSync(join(project.root, path));
    // Git's own files of the private snapshots, byte for byte.
    if (/\/objects\/(?!info\/)/.test(path)) sections.push([`${path} (base64)`, bytes.toString("base64")]);
    else sections.push([path, bytes.toString()]);
  }
  let archive = sections.map(([title, text]) => `==> ${title} <==\n${text}\n`).join("");
  for (const [placeholder, value] of placeholders(project)) archive = archive.replaceAll(value, placeholder);
  writeFileSync(fileOf(name), archive);
}

export async function restore(name: string, script?: Script): Promise<TestProject> {
  const project = await emptyProject(script);
  let archive = readFileSync(fileOf(name), "utf8");
  for (const [placeholder, value] of placeholders(project)) archive = archive.replaceAll(placeholder, value);
  for (const section of archive.split(/^==> /m).slice(1)) {
    const [, path, encoding, text] = /^(.+?)(?: \((base64)\))? <==\n(.*)\n$/s.exec(section);
    if (path === COMMITS) {
      writeFileSync(join(project.scratch, "commits"), text);
      await project.exec(["sh", "-c", "git fast-import --quiet < ../commits"]);
      await project.git("reset", "--quiet", "--hard", "main");
    } else {
      mkdirSync(dirname(join(project.root, path)), { recursive: true });
      writeFileSync(join(project.root, path), text, encoding);
    }
  }
  return project;
}
