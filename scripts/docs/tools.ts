// The table of tools in docs/reference/mcp.md, from what the server tells its clients.
import { markdownTable } from "../../src/core/text.ts";
import { TOOLS } from "../../src/fronts/mcp/server.ts";
import { code } from "./markdown.ts";

export function toolTable(): string {
  const rows = TOOLS.map(({ name, description, input, effect }) => {
    const inputs = Object.entries(input.shape).filter(([key]) => key !== "project_dir")
      .map(([key, schema]) => code(schema.safeParse(undefined).success ? `${key}?` : key));
    return [code(name), inputs.join(", "), `${description}${effect === "reads" ? " Read-only." : ""}`];
  });
  return markdownTable(["Tool", "Arguments", "As the host is told"], rows);
}
