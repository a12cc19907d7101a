// `agent-harness hook <event> [--templates VERSION]`: the client's payload in, an answer in its JSON out.
import { printJsonLine } from "../src/cli/output.ts";
import { VERSION } from "../src/system/self.ts";

/** Serves one event and returns the exit code. */
export async function runHook(args: string[]): Promise<number> {
  const payload = Deno.stdin.isTerminal()
    ? undefined
    : await new Response(Deno.stdin.readable).json().catch(() => undefined);
  const templates = args.includes("--templates") ? args[args.indexOf("--templates") + 1] : undefined;

  // `doctor` sends this through an installed line, to prove that the line reaches the program.
  if (payload?.hook_event_name === "Ping") printJsonLine({ pong: VERSION });
  else if (templates && await isTooOldFor(templates)) {
    const systemMessage = `agent-harness ${VERSION} is older than this repository's hooks (${templates}), ` +
      "so its gates are off. Upgrade it.";
    printJsonLine({ systemMessage });
  }
  return 0;
}

async function isTooOldFor(templates: string): Promise<boolean> {
  return templates !== VERSION && (await import("../src/install/compat.ts")).isAhead(templates);
}
