// Writes the golden files from a release. Run it when one is made, and not to get a failing test to pass.
// Usage: deno run -A tests/golden/record.ts <the release's agent-harness> <the release's mod.ts>
import { resolve } from "node:path";
import { format } from "./outline.ts";
import { exportsOf, SURFACES } from "./surfaces.ts";

const [program, module] = Deno.args.map((path) => resolve(path));
for (const [name, outline] of Object.entries({ ...SURFACES, exports: () => exportsOf(module) })) {
  Deno.writeTextFileSync(new URL(`${name}.txt`, import.meta.url), format(await outline(program)));
}
