// Type-checks all source, wherever it is added, and no test.
import $ from "dax";
import { ROOT, sourceFiles } from "./project.ts";

Deno.exit(await $`${Deno.execPath()} check --quiet ${sourceFiles(ROOT)}`.cwd(ROOT).code());
