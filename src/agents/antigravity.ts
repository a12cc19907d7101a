// Antigravity. Written from its changelog and its users' reports, and never run.
import { z } from "zod";
import { expandHome } from "../exec/places.ts";
import type { Adapter, Launch, LaunchContext, Report } from "./adapter.ts";
import { wholePrompt } from "./agent_process.ts";
import { apiFailure } from "./api_failure.ts";
import { count, readerOf, subject, text } from "./event_fields.ts";
import { apiHosts, GOOGLE_HOSTS, stateFolder } from "./needs.ts";
import type { CallOutcome, CallRequest } from "./provider.ts";

export const antigravity: Adapter = {
  name: "antigravity",
  program: "agy",
  installHint: "Install or update the Antigravity CLI (https://antigravity.google), and sign in",
  // Its plan mode has a shell that can write.
  cannotConfine: "readers",
  needs: () => ({
    ...stateFolder(expandHome("~/.gemini"), "settings.json GEMINI.md config extensions"),
    hosts: apiHosts(`${GOOGLE_HOSTS} daily-cloudcode-pa.googleapis.com`),
  }),
  launch,
  reader,
  // What went wrong with the API may be on stderr alone.
  explainExit: (code, reason) => code === 3 ? apiFailure(reason, SIGN_IN_HINT) : { kind: "failed", reason },
};

const SIGN_IN_HINT = "Sign in with `agy`";
const NO_SHELL = "You have no shell, and trying a command ends your turn. The checks are run once you reply.";

function launch(request: CallRequest, { unrestricted }: LaunchContext): Launch {
  const args = [
    "--input-format=stream-json",
    "--output-format=stream-json",
    `--print-timeout=${Math.ceil(request.timeout)}s`,
    unrestricted ? "--dangerously-skip-permissions" : "--mode=accept-edits",
    ...request.model === undefined ? [] : [`--model=${request.model}`],
  ];
  const content = unrestricted ? wholePrompt(request) : `${wholePrompt(request)}\n\n${NO_SHELL}`;
  return { args, stdin: `${JSON.stringify({ event: "user", message: { content } })}\n` };
}

const result = z.object({
  status: text,
  response: text,
  error: text,
  denied_actions: z.array(z.unknown()).catch([]),
  usage: z.object({ input_tokens: count, output_tokens: count, cache_read_tokens: count })
    .optional().catch(undefined),
});

const eventSchema = z.discriminatedUnion("event", [
  z.object({ event: z.literal("result"), result }),
  z.object({
    event: z.literal("step_update"),
    step_update: z.object({
      state: z.literal("ACTIVE"),
      tool_info: z.object({ name: text, parameters: subject }),
    }),
  }),
]);

function reader(): (event: unknown) => Report[] {
  return readerOf(eventSchema, (event) => {
    if (event.event === "step_update") {
      const { name, parameters } = event.step_update.tool_info;
      return [{ type: "tool", name, detail: parameters }];
    }
    const outcome = outcomeOf(event.result);
    const words: Report[] = outcome.kind === "replied" ? [{ type: "words", text: outcome.reply }] : [];
    const finished: Report[] = [...words, { type: "finished", outcome }];
    if (!event.result.usage) return finished;
    const { input_tokens: input, output_tokens: output, cache_read_tokens: cache_read } = event.result.usage;
    return [{ type: "total_usage", tokens: { input, output, cache_read, cache_write: 0 } }, ...finished];
  });
}

function outcomeOf({ status, response, error, denied_actions }: z.infer<typeof result>): CallOutcome {
  if (status !== "SUCCESS") return apiFailure(error || `The run ended as ${status}`, SIGN_IN_HINT);
  // A run that a refusal cuts short is a success too, by its own account.
  if (response.trim() === "" && denied_actions.length > 0) {
    return { kind: "failed", reason: "The agent stopped at a tool that needs ALLOW_AUTO_MODE_ANTIGRAVITY=1" };
  }
  return { kind: "replied", reply: response };
}
