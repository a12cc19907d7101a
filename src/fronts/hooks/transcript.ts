// What a subagent used and did, from its transcript. The client's own totals cover the last request only.
import { UsageMeter } from "../../agents/usage_meter.ts";
import type { Ending } from "../../engine/in_place/calls.ts";
import { readText } from "../../exec/system/files.ts";
import { type Fields, fieldsOf, listOf, textOf } from "./payload.ts";

export function readTranscript(path: string): Omit<Ending, "outcome"> {
  const meter = new UsageMeter();
  const tools = new Map<unknown, NonNullable<Ending["tools"]>[number]>();
  let model: string | undefined;
  for (const line of readText(path)?.split("\n") ?? []) {
    const { type, message, timestamp } = parseLine(line);
    if (type !== "assistant") continue;
    const { id, usage, content } = fieldsOf(message);
    model ??= textOf(fieldsOf(message).model);
    const count = (name: string): number => {
      const value = Number(fieldsOf(usage)[name]);
      return Number.isFinite(value) && value > 0 ? value : 0;
    };
    meter.message(String(id), {
      input: count("input_tokens"),
      output: count("output_tokens"),
      cache_write: count("cache_creation_input_tokens"),
      cache_read: count("cache_read_input_tokens"),
    });
    for (const { id, name, input } of listOf(content).filter(({ type }) => type === "tool_use")) {
      tools.set(id, {
        name: String(name),
        command: textOf(fieldsOf(input).command),
        began: textOf(timestamp),
      });
    }
  }
  return { usage: meter.usage, model, tools: [...tools.values()] };
}

function parseLine(line: string): Fields {
  try {
    return line.includes('"assistant"') ? fieldsOf(JSON.parse(line)) : {};
  } catch {
    // The client is half-way through writing it.
    return {};
  }
}
