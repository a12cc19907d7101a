import { restoreEnvironment } from "./system/self.ts";

restoreEnvironment();
const { runCli } = await import("./cli/program.ts");
Deno.exit(await runCli(Deno.args));
