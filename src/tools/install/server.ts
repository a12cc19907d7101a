// How a client starts the MCP server.
export const SERVER_NAME = "agent-harness";

const serverInfo = { name: `${SERVER_NAME} is not on PATH`, version: "0" };

/** A sed script that turns a request into its answer. */
const STAND_IN = Object.entries({
  '"initialize"': { result: { protocolVersion: "2025-06-18", capabilities: {}, serverInfo } },
  '"tools.list"': { result: { tools: [] } },
  '"method"': { error: { code: -32601, message: "Method not found" } },
}).map(([request, answer]) =>
  `/${request}/s/.*"id": *([^,}]*).*/{"jsonrpc":"2.0","id":\\1,${JSON.stringify(answer).slice(1)}/p`
).join(";");

/**
 * The registration is committed, and clients warn of a server that fails at every start. So for a teammate
 * without the program, the line stands in as a server with no tools. Claude Code would expand any `${…}` in it.
 */
const LINE = [
  "command -v agent-harness >/dev/null && exec agent-harness mcp",
  `while read -r l; do printf '%s\\n' "$l" | sed -En '${STAND_IN}'; done`,
].join("; ");

export const SERVER = { command: "sh", args: ["-c", LINE] };

/** By default Codex gives a tool less time than many test suites take. */
export const CODEX_SERVER = { ...SERVER, tool_timeout_sec: 3600 };
