// Advice that names a command, in both its spellings: for a terminal, and for a model that has the MCP tools.

export interface Hint {
  command: string;
  tool: string;
}

/** Advice that names no command reads the same both ways. */
export function spell(advice: Hint | string, way: keyof Hint = "command"): string {
  return typeof advice === "string" ? advice : advice[way];
}

/** A tag for a sentence with commands in it. */
export function hint(words: TemplateStringsArray, ...parts: (Hint | string)[]): Hint {
  const spelt = (way: keyof Hint): string =>
    String.raw({ raw: words }, ...parts.map((part) => spell(part, way)));
  return { command: spelt("command"), tool: spelt("tool") };
}

export const RUN = {
  id: { command: "--id", tool: "thread_id" },
  next: { command: "agent-harness next", tool: "harness_next" },
  complete: { command: "agent-harness complete", tool: "harness_update" },
  useNew: { command: "agent-harness use --new '<request>'", tool: "harness_next with a request" },
  use: (id: string): Hint => ({
    command: `agent-harness use ${id}`,
    tool: `harness_next with thread_id "${id}"`,
  }),
  status: (id: string): Hint => ({
    command: `agent-harness status ${id}`,
    tool: `harness_status with thread_id "${id}"`,
  }),
  add: (request: string): Hint => ({
    command: `agent-harness queue add "${request}"`,
    tool: "harness_next with a request",
  }),
  widen: (id: string): Hint => ({
    command: `agent-harness amend ${id} "<why>" --allow <path>`,
    tool: "harness_amend with add_paths",
  }),
};
