// Any command as an agent: the prompt on stdin, the reply on stdout, and a non-zero exit for a failure.
import { REPLY_LIMIT, REPLY_TOO_LONG } from "../core/limits.ts";
import { assertInstalled, runAgent, wholePrompt } from "./agent_process.ts";
import type { CallRequest, CallResult, Provider } from "./provider.ts";

export function customProvider(name: string, command: string[]): Provider {
  const installHint = `Correct providers.${name}.command in harness.config.json`;

  async function call(request: CallRequest): Promise<CallResult> {
    const overflow = new AbortController();
    let reply = "";
    const { trouble } = await runAgent(request, {
      command,
      installHint,
      policy: { kind: "custom_agent" },
      stdin: wholePrompt(request),
      enough: overflow.signal,
      onStdout(text) {
        if (reply.length + text.length > REPLY_LIMIT) return overflow.abort();
        reply += text;
        request.onEvent({ type: "words", text });
      },
    });
    const outcome = overflow.signal.aborted ? REPLY_TOO_LONG : trouble ?? { kind: "replied", reply };
    return { outcome, usage: null, deniedCommands: [] };
  }

  return { name, call, assertAvailable: () => assertInstalled(command[0] ?? "", installHint) };
}
