// The official SDK's client, on the built program's server.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { PROGRAM, type TestProject } from "./project.ts";
import { architecture } from "./scripted_agent.ts";

/** The arguments of harness_architect and of harness_code. */
export const TICKET = { task: "clear the TODO in a", service: "notes", thread_id: "f" };
export const DESIGN = {
  thread_id: "f",
  architecture: `${architecture()}\n## Acceptance Criteria\n- AC1: The file is there\n`,
  plan: "Write the file.",
  footprint: ["src/a.txt"],
  arch_feedback: "Keep it plain",
};

/** The client offers elicitation and sampling only if it is given an answer to them. */
export async function connect(project: TestProject, { elicit, sample, cwd = project.root } = {}) {
  const capabilities = { ...elicit && { elicitation: { form: {} } }, ...sample && { sampling: {} } };
  const client = new Client({ name: "test-host", version: "1.0.0" }, { capabilities });
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params));
  if (sample) client.setRequestHandler("sampling/createMessage", ({ params }) => sample(params));
  const transport = new StdioClientTransport({ command: PROGRAM, args: ["mcp"], cwd, env: project.env });
  await client.connect(transport);
  const attempt = (name, input = {}, options = {}) => client.callTool({ name, arguments: input }, options);
  return {
    client,
    pid: transport.pid,
    /** The structured result of a call that has to succeed. */
    async call(name, input?, options?) {
      const { isError, content, structuredContent } = await attempt(name, input, options);
      assert.ok(!isError, `${name}: ${content[0].text}`);
      return structuredContent;
    },
    /** The text of a call that has to fail. */
    async refused(name, input?) {
      const { isError, content } = await attempt(name, input);
      assert.ok(isError, `${name} went through: ${content[0].text}`);
      return content[0].text;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
