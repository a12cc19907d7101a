// Builds dist/, the portable form of the program.
import { join } from "node:path";
import { buildPortable } from "./build/portable.ts";
import { DIST, ROOT } from "./project.ts";

await buildPortable(join(ROOT, "src/main.ts"), DIST);
