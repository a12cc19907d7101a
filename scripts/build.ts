// Builds dist/: the bundle, the Deno executable that runs it, and a launcher for the two.
import * as esbuild from "esbuild";
import { join } from "node:path";
import { remove } from "../src/system/files.ts";

const root = join(import.meta.dirname ?? ".", "..");
const dist = join(root, "dist");

const LAUNCHER = `#!/bin/sh
here=\${0%/*}
exec "$here/runtime/deno" run -A --no-config --no-lock --no-npm "$here/bundle/main.js" "$@"
`;

remove(dist);
await esbuild.build({
  entryPoints: [join(root, "src/main.ts")],
  outdir: join(dist, "bundle"),
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  mainFields: ["module", "main"],
  banner: {
    js: `import { createRequire as __cr } from "node:module"; const require = __cr(import.meta.url);`,
  },
});
await esbuild.stop();
Deno.mkdirSync(join(dist, "runtime"));
Deno.copyFileSync(Deno.execPath(), join(dist, "runtime/deno"));
Deno.writeTextFileSync(join(dist, "agent-harness"), LAUNCHER, { mode: 0o755 });
