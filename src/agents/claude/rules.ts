// A role's permissions in Claude Code's terms. The user's and the project's allow rules are merged with ours,
// so whatever must hold is a tool that is left out, or a deny rule.
import { realPath } from "../../exec/system/paths.ts";
import type { LaunchContext } from "../adapter.ts";
import { DENIED_COMMANDS, DENIED_GIT_COMMANDS, grantedCommands, isClaudeRule } from "../commands.ts";
import type { Permissions } from "../provider.ts";

export interface ClaudeRules {
  mode: "acceptEdits" | "dontAsk";
  tools: string[];
  allow: string[];
  deny: string[];
  /** Whether MCP servers are wanted. */
  mcp: boolean;
}

const READING_TOOLS = ["Read", "Grep", "Glob"];
const WRITING_TOOLS = ["Edit", "Write", "NotebookEdit", "Bash"];
const WEB_TOOLS = ["WebFetch", "WebSearch"];

export function claudeRules(
  permissions: Permissions,
  workspace: string,
  { checkout, confined }: LaunchContext,
): ClaudeRules {
  const { write, network } = permissions;
  const allow = [
    ...confined && write ? ["Bash"] : grantedCommands(permissions).flatMap(prefixRules),
    ...network ? WEB_TOOLS : [],
    ...permissions.allow.map((entry) => entry.trim()).filter(isClaudeRule),
  ];
  const named = allow.map((rule) => rule.replace(/\(.*/s, ""));
  const isMcp = (tool: string): boolean => tool.startsWith("mcp__");
  const tools = [...READING_TOOLS, ...write ? WRITING_TOOLS : [], ...named.filter((tool) => !isMcp(tool))];
  return {
    // acceptEdits grants edits and file commands inside the workspace only. Read-only git needs no rule.
    mode: write ? "acceptEdits" : "dontAsk",
    tools: [...new Set(tools)],
    allow,
    deny: [
      ...write ? protect(checkout, workspace) : ["Edit(//**)"],
      ...DENIED_COMMANDS.map((command) => `Bash(${command} *)`),
      ...DENIED_GIT_COMMANDS.flatMap(gitRules),
    ],
    mcp: named.some(isMcp),
  };
}

function prefixRules(prefix: string): string[] {
  const escaped = prefix.replace(/[\\()]/g, "\\$&");
  return [`Bash(${escaped})`, `Bash(${escaped} *)`];
}

function gitRules(verb: string): string[] {
  return [`Bash(git ${verb} *)`, `Bash(git -* ${verb})`, `Bash(git -* ${verb} *)`];
}

function protect(checkout: string, workspace: string): string[] {
  if (`${realPath(workspace)}/`.startsWith(`${realPath(checkout)}/`)) return [];
  // A wildcard stands in for each character that means something in a rule or in a list of rules.
  // A rule spells a Windows drive as /c.
  return [...new Set([checkout, realPath(checkout)])].map((path) =>
    `Edit(/${
      path.replace(/^([A-Z]):/i, (_, drive) => `/${drive.toLowerCase()}`).replace(/[()[\]{},\\]/g, "*")
    }/**)`
  );
}
