// Wraps dist/bundle in one executable file.
import { join } from "node:path";
import { print } from "../src/cli/output.ts";
import { compile } from "./build/compiled.ts";
import { DIST, fail } from "./project.ts";

const output = join(DIST, "compiled/agent-harness");
const { success, stderr } = await compile(output);
if (!success) fail(`${stderr}hint: dist/agent-harness is the same program, and needs no download`, 2);
print(`Compiled ${output}`);
