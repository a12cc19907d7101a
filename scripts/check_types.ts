// Type-checks all source, wherever it is added, and no test.
import { fail, ROOT, runDeno, sourceFiles } from "./project.ts";

const { success, stderr } = await runDeno(["check", "--quiet", ...sourceFiles(ROOT)], { cwd: ROOT });
if (!success) fail(stderr);
