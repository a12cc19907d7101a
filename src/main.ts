import { forgetInheritedRepository } from "./exec/git/environment.ts";
import { errandsDone } from "./exec/system/errands.ts";
import { print } from "./exec/system/output.ts";
import { restoreEnvironment, VERSION } from "./exec/system/self.ts";

// Installers and hosts ask this often, and it needs no command.
if (Deno.args.length === 1 && ["--version", "-V"].includes(Deno.args[0] ?? "")) {
  print(VERSION);
  Deno.exit(0);
}
restoreEnvironment();
// Start-up is most of a hook's cost, so hooks go round the command line parser.
if (Deno.args[0] === "hook" && /^[a-z]/.test(Deno.args[1] ?? "") && !Deno.args.includes("--help")) {
  const { runHook } = await import("./fronts/hooks/main.ts");
  Deno.exit(await runHook(Deno.args.slice(1)).finally(errandsDone));
}
// Not for a hook, which has to see the index that git is about to commit.
forgetInheritedRepository();
const { runCli } = await import("./fronts/cli/program.ts");
Deno.exit(
  await runCli(Deno.args, {
    serveMcp: async () => (await import("./fronts/mcp/server.ts")).serve(),
    serveGitHub: async (...args) => (await import("./fronts/github/serve.ts")).serveGitHub(...args),
    showUi: async (...args) => (await import("./fronts/tui/run.tsx")).showUi(...args),
    playDemo: async (...args) => (await import("./fronts/tui/demo.ts")).playDemo(...args),
    showLiveView: async (...args) => (await import("./fronts/tui/live.tsx")).showLiveView(...args),
  }).finally(errandsDone),
);
