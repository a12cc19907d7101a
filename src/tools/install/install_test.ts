import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { SETTINGS, snapshot } from "../../../tests/support/install_rig.ts";
import { normalizeText } from "../../core/text.ts";
import { readText, remove, writeAtomic } from "../../exec/system/files.ts";
import { apply } from "./apply.ts";
import { hookEvents, hookLine } from "./hook_lines.ts";
import { planInstall } from "./install.ts";
import { TARGETS } from "./layout.ts";
import { ALLOW_RULES } from "./permissions.ts";
import { CODEX_SERVER, SERVER } from "./server.ts";
import { planUninstall } from "./uninstall.ts";

const optional = (shape) => fc.record(shape, { requiredKeys: [] });
const few = (item) => fc.array(item, { maxLength: 2 });
const anyText = fc.string({ unit: "grapheme", maxLength: 8 });
const hook = fc.record({ type: fc.constant("command"), command: anyText });
const groups = few(
  fc.record({ matcher: fc.constant("Bash"), hooks: few(hook) }, { requiredKeys: ["hooks"] }),
);
const rules = few(fc.constantFrom("Bash(ls *)", "Edit(/harness.config.json)", ...ALLOW_RULES));
const settings = optional({
  model: anyText,
  hooks: optional({ PreToolUse: groups, Stop: groups, SessionEnd: groups }),
  permissions: optional({ allow: rules, deny: rules }),
  other: fc.jsonValue({ maxDepth: 2 }),
});

const bom = fc.constantFrom("", "\uFEFF");
const space = fc.constantFrom("", "", " ", "\t", "\n", "\r\n", "\n  ", "\r\n\t", "\n\n");

/** JSON as a formatter lays it out, or with any whitespace around each token. */
const jsonText = (values) =>
  fc.oneof(
    fc.tuple(bom, values, fc.constantFrom("", "\t", "  ", "    "), fc.constantFrom("\n", "\r\n"), space)
      .map(([bom, value, unit, eol, end]) =>
        bom + JSON.stringify(value, null, unit).replaceAll("\n", eol) + end
      ),
    fc.tuple(bom, values, fc.array(space, { minLength: 7 })).map(([bom, value, spaces]) => {
      const tokens = JSON.stringify(value).match(/"(?:[^"\\]|\\.)*"|[\w.+-]+|./g);
      return bom + ["", ...tokens].map((token, index) => token + spaces[index % spaces.length]).join("");
    }),
    fc.tuple(bom, space).map((parts) => parts.join("")),
  );
const tomlText = fc.tuple(
  bom,
  fc.subarray([
    "# mine",
    'model = "m"',
    "",
    "[mcp_servers.docs]\ncommand = 'docs'",
    "[[a]]\nb = [\n1,\n]",
    "",
  ]),
  fc.constantFrom("\n", "\r\n"),
).map(([bom, lines, eol]) => bom + lines.join("\n").replaceAll("\n", eol));
const markdown = fc.tuple(bom, fc.array(fc.oneof(space, anyText, fc.constantFrom("\r", "$&"))))
  .map(([bom, parts]) => bom + parts.join(""));

const project = optional({
  [SETTINGS]: jsonText(settings),
  ".mcp.json": jsonText(optional({ mcpServers: optional({ docs: fc.constant({ command: "docs" }) }) })),
  ".codex/hooks.json": jsonText(optional({ hooks: optional({ PreToolUse: groups, SessionEnd: groups }) })),
  ".codex/config.toml": tomlText,
  ".pi/extensions/mine.js": anyText,
  "AGENTS.md": markdown,
  "CLAUDE.md": markdown,
  "harness.config.json": fc.constant("{}"),
  ".claude/agents/reviewer.md": markdown,
  ".claude/commands/feature.md": markdown,
  ".claude/skills/review-taxonomy/SKILL.md": markdown,
});

const someTargets = fc.shuffledSubarray([...TARGETS], { minLength: 1 });
const choices = fc.record({
  targets: someTargets,
  singly: someTargets,
  deny: fc.boolean(),
  isLinked: fc.boolean(),
});

function assertWired(root, files, target) {
  const read = (path) => readText(join(root, path));
  if (target === "pi") return assert.match(read(".pi/extensions/agent-harness.js"), /export default/);
  const path = target === "claude" ? SETTINGS : ".codex/hooks.json";
  const own = JSON.parse(normalizeText(files[path] ?? "").trim() || "{}");
  const merged = JSON.parse(read(path));
  for (const row of hookEvents(false, target)) {
    assert.deepEqual(merged.hooks[row.event].slice(0, -1), own.hooks?.[row.event] ?? []);
    assert.equal(merged.hooks[row.event].at(-1).hooks[0].command, hookLine(row));
  }
  assert.deepEqual(merged.other, own.other);
  if (target === "claude") {
    assert.ok(ALLOW_RULES.every((rule) => merged.permissions.allow.includes(rule)));
    assert.deepEqual(JSON.parse(read(".mcp.json")).mcpServers["agent-harness"], SERVER);
    assert.match(read("CLAUDE.md"), /`\/feature/);
  } else {
    assert.deepEqual({ ...parseToml(read(".codex/config.toml")).mcp_servers["agent-harness"] }, CODEX_SERVER);
    assert.match(read("AGENTS.md"), /harness_next/);
  }
}

Deno.test("any targets, installed and uninstalled in any order, return the same bytes", async () => {
  await fc.assert(
    fc.asyncProperty(project, choices, async (files, { targets, singly, deny, isLinked }) => {
      const root = Deno.makeTempDirSync();
      using _cleanUp = { [Symbol.dispose]: () => remove(root) };
      const site = { root, mode: "local", repository: undefined };
      for (const [path, text] of Object.entries(files)) writeAtomic(join(root, path), text);
      if (isLinked && "AGENTS.md" in files) {
        remove(join(root, "CLAUDE.md"));
        Deno.symlinkSync("AGENTS.md", join(root, "CLAUDE.md"));
      }
      const before = snapshot(root);

      const plan = (target) => planInstall(site, target, { deny: deny && target === "claude" });
      for (const target of targets) apply((await plan(target)).draft);
      for (const target of singly.slice(1)) apply(await planUninstall(site, target));
      for (const target of targets.filter((target) => !singly.slice(1).includes(target))) {
        assertWired(root, files, target);
        assert.deepEqual((await plan(target)).draft.changes, []);
      }
      apply(await planUninstall(site));
      assert.deepEqual(snapshot(root), before);
    }),
    { seed: 1, numRuns: 150 },
  );
});

Deno.test("a change that cannot be made undoes those before it", async () => {
  const root = Deno.makeTempDirSync();
  using _cleanUp = { [Symbol.dispose]: () => remove(root) };
  writeAtomic(join(root, SETTINGS), "{ }");
  const { draft } = await planInstall({ root, mode: "local", repository: undefined }, "claude", {});
  writeAtomic(join(root, "CLAUDE.md"), "Written while the question was open");
  const before = snapshot(root);
  assert.throws(() => apply(draft), /Cannot change CLAUDE\.md: It changed after the plan/);
  assert.deepEqual(snapshot(root), before);
});
