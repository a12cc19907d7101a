// Outlines each public surface of a program. The same code records the golden files and tests against them.
import $ from "dax";
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { TestProject } from "../support/project.ts";
import { discovery, fail, PASS } from "../support/scripted_agent.ts";
import { FILES, SCRIPT } from "../released/sample.ts";
import { type Outline, outlineJson, outlineSchema } from "./outline.ts";

/** By the name of the golden file. */
export const SURFACES = { flags, mcp, pipeline, tools };

/** Each command's arguments, flags and choices, from its help. */
async function flags(program: string): Promise<Outline> {
  await using project = await TestProject.create();
  const outline = {};
  const commands =
    "demo queue loop status tui init approve reject answer land interview validate amend confirm requeue " +
    "abandon version verify metrics trace regress graph check score detect doctor uninstall import skills " +
    "compat completions use clear next submit complete hook mcp";
  async function visit(command: string[]): Promise<void> {
    const { stdout } = await project.exec([program, ...command, "--help"]);
    if (!stdout.startsWith(`Usage: agent-harness ${command.join(" ")}`)) return;
    const help = stdout.replace(/\n {3,}/g, " ");
    const lines = outline[command.join(" ")] = [];
    const choices = (text = "") => /choices: (.*?)(?:, default|\))/.exec(text)?.[1].split(", ") ?? [];
    const operands = help.split("\n")[0].matchAll(/([<[])(?!options|command)([\w-]+)(\.\.\.)?/g);
    for (const [index, [, bracket, name, many]] of [...operands].entries()) {
      const about = new RegExp(`^  ${name}  .*`, "m").exec(help)?.[0];
      const facts = [bracket === "[" && "optional", many && "many", ...choices(about)];
      lines.push([`argument${index + 1}`, ...facts].filter(Boolean).join(" "));
    }
    for (const [, short, long, value, about] of help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( [<[])?(.*)/gm)) {
      if (long === "--help") continue;
      lines.push([long, short, value ? "value" : "switch", ...choices(about)].filter(Boolean).join(" "));
    }
    const inner = /^Commands:\n(.*?)(?:\n\n|$(?!\n))/ms.exec(help)?.[1] ?? "";
    for (const [, name] of inner.matchAll(/^ {2}(?!help)([\w-]+)/gm)) await visit([...command, name]);
  }
  for (const command of commands.split(" ")) await visit([command]);
  return outline;
}

async function mcp(command: string): Promise<Outline> {
  await using project = await TestProject.create();
  const client = new Client({ name: "test-host", version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({ command, args: ["mcp"], cwd: project.root, env: project.env }),
  );
  const { tools } = await client.listTools().finally(() => client.close());
  return Object.fromEntries(tools.map(({ name, inputSchema }) => [name, outlineSchema(inputSchema)]));
}

/** A module's exports, types included. */
export async function exportsOf(module: string): Promise<Outline> {
  const [{ symbols }] = Object.values(
    (await $`${Deno.execPath()} doc --json ${module}`.quiet().json()).nodes,
  );
  const values = await import(module);
  const exported = symbols.filter(({ declarations }) => declarations[0].declarationKind === "export");
  return { "mod.ts": exported.map(({ name }) => `${name} ${name in values ? typeof values[name] : "type"}`) };
}

/** Runs commands with `--json`, and outlines each under its command line. */
function recorder(project: TestProject, program: string) {
  const outline: Outline = {};
  async function pin(
    command: string,
    { when = "", read = JSON.parse, exit = true, env = {} } = {},
  ): Promise<void> {
    const { code, stdout, stderr } = await project.exec([program, ...command.split(" "), "--json"], { env });
    assert.ok(stdout, `${command} printed no JSON: ${stderr}`);
    const lines = [...exit ? [`exit ${code}`] : [], ...outlineJson(read(stdout))];
    outline[when ? `${command} (${when})` : command] = lines;
  }
  async function run(command: string): Promise<void> {
    const { code, stderr } = await project.exec([program, ...command.split(" ")]);
    assert.equal(code, 0, `${command}: ${stderr}`);
  }
  return { outline, pin, run };
}

/** Of the journal's entries, only the kinds that the manual names. */
function readLoop(stdout: string) {
  const lines = stdout.trim().split("\n").map((line) => JSON.parse(line));
  const named = ["call_started", "call_ended", "judged", "committed"];
  return { summary: lines.pop(), entries: lines.filter(({ type }) => named.includes(type)) };
}

const manifest = (dependency: string) =>
  JSON.stringify({ name: "sample", version: "1.0.0", dependencies: { left: dependency } });

/** A strict feature that stops for a person at each chance, and then lands. */
async function pipeline(program: string): Promise<Outline> {
  await using project = await TestProject.create({
    files: { ...FILES, "package.json": manifest("1.0.0") },
    config: {
      record: { documents: true },
      versioning: { require_code_bump: true },
      // Or npm would be asked for the made-up dependency.
      workspace: { setup: "true" },
      gates: { plan_requires_architecture_sign_off: false },
    },
    script: {
      planner: (call) => SCRIPT.planner(call).replace("[src/b.txt]", "[src/b.txt, package.json]"),
      developer(call) {
        if (call.task === "b") call.write("package.json", manifest("2.0.0"));
        return SCRIPT.developer(call);
      },
      reviewer: ({ task, attempt }) =>
        task === "b" && attempt <= 2 ? fail("Which b?", "ambiguity", "src/b.txt") : PASS,
    },
  });
  const { outline, pin, run } = recorder(project, program);
  await pin("queue add notes --id f --track strict");
  await pin("queue list");
  await run("loop");
  await pin("status f", { when: "awaiting approval" });
  await pin("validate f");
  await pin("reject f shorter");
  await run("loop");
  await pin("approve f --max-cost 5");
  await pin("loop", { when: "up to a question", read: readLoop });
  await pin("status f", { when: "on a question" });
  await pin("requeue f");
  await run("loop");
  await pin("answer f this");
  await pin("amend f wider --task b --allow src/c.txt");
  await run("approve f");
  await run("loop");
  await pin("version baseline f");
  await pin("version deps f");
  await pin("version ack-deps f");
  await pin("version bump f");
  await pin("version snapshot f demoed");
  await run("loop");
  await pin("confirm f");
  await pin("loop", { when: "up to the commit", read: readLoop });
  await pin("status");
  await pin("version status f");
  await pin("verify feature/f");
  await pin("metrics");
  await pin("trace show f");
  await using collector = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => Response.json({}),
  );
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.addr.port}` };
  await pin("trace export --dry-run", { env });
  await pin("regress list");
  await pin("regress run f/b.1 --yes");
  await pin("land f");
  await pin("status f", { when: "landed", read: (text) => ({ landed: JSON.parse(text).landed }) });
  return outline;
}

/** The commands that need no loop: reading code, setting up, and a quick task in place. */
async function tools(program: string): Promise<Outline> {
  const rules =
    '[layers]\napp = ["src/app.ts"]\ndb = ["src/db.ts"]\n\n[[rules.forbidden]]\nfrom = "app"\nto = "db"\n';
  await using project = await TestProject.create({
    files: { "src/db.ts": "export function save() {}\n", ".ctx/rules.toml": `version = 1\n\n${rules}` },
  });
  const { outline, pin, run } = recorder(project, program);
  await pin("import");
  await pin("skills add testing");
  await pin("skills list");
  await pin("detect");
  await pin("init --yes");
  // Whether all is healthy depends on the machine, so either boolean will do.
  await pin("doctor", {
    exit: false,
    read: (text) => JSON.parse(text.replace(/"healthy": *false/, '"healthy":true')),
  });
  await pin("uninstall --yes");
  await project.commitAll("Set up");

  project.write("src/app.ts", 'import { save } from "./db.ts";\nexport function order() {\n  save();\n}\n');
  await pin("graph index");
  await pin("graph query save");
  await pin("graph impact src/db.ts");
  await pin("graph map");
  await pin("check");
  await pin("score --fail-on check_violations>0");
  project.configure({ record: { documents: true }, versioning: { require_code_bump: true } });
  await project.commitAll("Add the app");

  await pin("use --new notes --id f");
  await pin("next");
  project.write("../reply.md", discovery());
  await pin("submit ../reply.md");
  await pin("clear");
  await pin("abandon f");
  await run("use --new fix --id q --track quick --allow src/");
  project.write("src/q.txt", "q\n");
  await pin("complete --commit");
  return outline;
}
