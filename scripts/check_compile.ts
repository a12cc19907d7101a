// Checks that `deno compile` embeds all of the bundle and nothing else. Deno's own executable stands in for
// the runtime, so nothing is downloaded, and the result cannot be run.
import { join } from "node:path";
import { print } from "../src/exec/system/output.ts";
import { plural } from "../src/core/text.ts";
import { listFolder, remove } from "../src/exec/system/files.ts";
import { BUNDLE, compile, embeddedFiles } from "./build/compiled.ts";
import { fail } from "./project.ts";

const scratch = Deno.makeTempDirSync();
const result = await compile(join(scratch, "agent-harness"), Deno.build.target, {
  DENORT_BIN: Deno.execPath(),
});
remove(scratch);
if (result.code !== 0) fail(result.stderr);

const bundled = new Set(listFolder(BUNDLE).map(({ name }) => name));
const embedded = new Set(embeddedFiles(result));
const faults = [
  ...[...bundled.difference(embedded)].map((name) => `In the bundle but not embedded: ${name}`),
  ...[...embedded.difference(bundled)].map((name) => `Embedded but not in the bundle: ${name}`),
];
if (faults.length > 0) fail(faults.join("\n"));
print(
  `deno compile embeds the bundle's ${plural(bundled.size, "file")} and no other. The binary was not run.`,
);
