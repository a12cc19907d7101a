// Runs the benchmarks that are named, or all of scripts/bench/, one after another. Exits 1 on a missed target.
import $ from "dax";
import { join } from "node:path";
import { listFolder } from "../src/exec/system/files.ts";
import { print } from "../src/exec/system/output.ts";
import { fail, ROOT } from "./project.ts";

const FOLDER = join(ROOT, "scripts/bench");
const known = listFolder(FOLDER).flatMap(({ name }) => /^(.+)\.ts$/.exec(name)?.[1] ?? []);

const unknown = Deno.args.find((name) => !known.includes(name));
if (unknown !== undefined) fail(`No benchmark is named "${unknown}": there are ${known.join(", ")}`, 2);

print(`${Deno.build.target}, ${navigator.hardwareConcurrency} cores, Deno ${Deno.version.deno}`);
for (const name of Deno.args.length > 0 ? Deno.args : known) {
  print(`\n## ${name}\n`);
  const { code } = await $`${Deno.execPath()} run -A ${join(FOLDER, `${name}.ts`)}`.stdin("null").noThrow();
  if (code !== 0) Deno.exitCode = 1;
}
