// Wraps dist/bundle in one executable file, for this machine or another.
import { join } from "node:path";
import { print } from "../src/exec/system/output.ts";
import { programName, tryCompile } from "./build/compiled.ts";
import { parseFlags, targetOption } from "./build/flags.ts";
import { DIST, fail } from "./project.ts";

const { target } = parseFlags<{ target: string }>(
  "compile",
  targetOption("the platform to compile for").default(Deno.build.target),
);
const output = join(DIST, "compiled", target, programName(target));
const obstacle = await tryCompile(output, target);
if (obstacle) {
  fail(`error: Not compiled: ${obstacle}\nhint: deno task package makes an archive with no download`, 2);
}
print(`Compiled ${output}${target === Deno.build.target ? "" : ", which was not run"}`);
