// One suite for every adapter. A shell script replays what the real CLI printed against a scripted model.
// The streams under recordings/imitated/ are written from the CLIs' documentation, not recorded.
import assert from "node:assert/strict";
import { join } from "node:path";
import { createProvider } from "../src/agents/providers.ts";
import { readText } from "../src/exec/system/files.ts";
import { AgentRig, type CallOptions } from "./support/agent_rig.ts";

interface Expected {
  /** What the success stream holds. Usage is input, output, cache reads and dollars. */
  reply?: string;
  usage: [number, number, number, number | null];
  tools: string[];
  /** The other streams, each with its exit code and its outcome. */
  endings: Record<string, [number, RegExp]>;
  /** The options of a confined developer, of an unrestricted one, and of a reviewer. Null is a refusal. */
  modes: [RegExp | null, RegExp, RegExp | null];
}

const SIGN_IN = /^unusable: .*(?:login|Sign in)/;
const CREDIT = /^unusable: .*Add credit/;
const LIMITED = /^limited: /;

const PROVIDERS: Record<string, Expected> = {
  claude: {
    reply: "Wrote a.txt.",
    usage: [300, 30, 0, 0.0018000000000000002],
    tools: ["/repo/a.txt", "cat a.txt"],
    endings: { 401: [1, SIGN_IN], 429: [1, LIMITED], credit: [1, CREDIT] },
    modes: [/=acceptEdits/, /=bypassPermissions/, /=dontAsk --tools=Read,Grep,Glob /],
  },
  codex: {
    usage: [1800, 150, 1200, null],
    tools: ["/repo/hello.txt", "/bin/bash -lc 'cat hello.txt'"],
    endings: {
      "401": [1, SIGN_IN],
      "429": [1, LIMITED],
      "quota": [1, CREDIT],
      "usage-limit": [1, LIMITED],
      "unreachable": [1, LIMITED],
      "hooks": [0, /^replied: Tests pass\.$/],
    },
    modes: [/=workspace-write/, /--dangerously-bypass/, /=read-only/],
  },
  gemini: {
    usage: [1200, 100, 800, null],
    tools: ["hello.txt"],
    endings: {
      "401": [145, SIGN_IN],
      "429": [173, LIMITED],
      "bad-key": [144, SIGN_IN],
      "hooks": [0, /^replied: .*Tests pass\.$/],
    },
    modes: [/=auto_edit --policy/, /=yolo/, /=default --policy/],
  },
  pi: {
    usage: [1800, 150, 1200, null],
    tools: ["hello.txt", "cat hello.txt"],
    endings: { "401": [0, SIGN_IN], "429": [0, LIMITED], "0.74-401": [0, SIGN_IN] },
    modes: [null, /instructions\.md --model/, /--tools read,grep,find,ls --no-mcp/],
  },
  opencode: {
    usage: [1800, 150, 1200, null],
    tools: ["/repo/hello.txt", "cat hello.txt"],
    endings: { "401": [1, SIGN_IN], "429": [1, LIMITED], "permission-rejected": [0, /^failed: /] },
    modes: [
      /"\*":"deny".*"edit":"allow"/,
      /--auto/,
      /"\*":"deny","read":"allow","grep":"allow","glob":"allow"}/,
    ],
  },
  grok: {
    usage: [1200, 100, 800, 0.25],
    tools: ["cat hello.txt"],
    endings: { 401: [1, SIGN_IN], 429: [1, LIMITED], cancelled: [0, /^failed: .*cancelled/] },
    modes: [/--sandbox=workspace/, /--always-approve/, /=read-only --tools=read_file,grep,list_dir/],
  },
  antigravity: {
    usage: [1200, 100, 800, null],
    tools: ["cat hello.txt"],
    endings: { 401: [3, SIGN_IN], 429: [3, LIMITED], denied: [0, /^failed: .*ALLOW_AUTO_MODE/] },
    modes: [/=accept-edits/, /--dangerously-skip/, null],
  },
};

const KEYS = {
  claude: "ANTHROPIC_API_KEY",
  codex: "CODEX_API_KEY",
  gemini: "GEMINI_API_KEY",
  pi: "OPENAI_API_KEY",
  opencode: "OPENAI_API_KEY",
  grok: "XAI_API_KEY",
};

const REVIEW = { role: "reviewer", permissions: { write: false, commands: [], allow: [], network: false } };

function describe({ outcome }): string {
  return `${outcome.kind}: ${outcome.reply ?? `${outcome.reason} ${outcome.hint ?? ""}`}`;
}

for (const [provider, expected] of Object.entries(PROVIDERS)) {
  const { reply = "Created hello.txt.", modes: [confined, unrestricted, readOnly] } = expected;
  const variable = `ALLOW_AUTO_MODE_${provider.toUpperCase()}`;
  const [program] = createProvider(provider, {}, "/").versionCommand;

  const recording = (name: string): string => {
    const folder = ["grok", "antigravity"].includes(provider) ? "recordings/imitated" : "recordings";
    return Deno.readTextFileSync(join(import.meta.dirname, folder, `${provider}-${name}.jsonl`));
  };

  const replay = async (stream: string, exitCode = 0, options: CallOptions = {}) => {
    using rig = new AgentRig();
    rig.write(join(rig.workspace, "stream"), stream);
    rig.program(
      program,
      `echo "$* $OPENCODE_CONFIG_CONTENT" > options; cat stream; echo Bye >&2; exit ${exitCode}`,
    );
    const called = await rig.call({
      ...options,
      provider,
      env: { [variable]: "1", ...options.env },
    });
    return { ...called, options: readText(join(rig.workspace, "options")) };
  };

  Deno.test(`${provider}: a success gives its reply, usage, tools and raw output, among noise`, async () => {
    const stream = `Update available!\n{"type":"new"}\n{broken\n${recording("success")}`;
    const { outcome, usage, events, output } = await replay(stream, 0, { keepOutput: true });
    assert.deepEqual(outcome, { kind: "replied", reply });
    assert.deepEqual([usage.input, usage.output, usage.cache_read, usage.cost_usd], expected.usage);
    assert.deepEqual(events.flatMap((event) => event.detail ?? []), expected.tools);
    const words = events.flatMap((event) => event.text ?? []).join("");
    if (outcome.kind === "replied") assert.ok(words.includes(outcome.reply), words);
    assert.deepEqual(output, { stdout: stream, stderr: "Bye\n" });
  });

  Deno.test(`${provider}: each ending is told apart, whatever the exit code`, async () => {
    for (const [name, [exitCode, outcome]] of Object.entries(expected.endings)) {
      assert.match(describe(await replay(recording(name), exitCode)), outcome, name);
    }
  });

  const key = KEYS[provider];
  if (key) {
    Deno.test(`${provider}: a refused key is named by its variable`, async () => {
      const options = { request: { model: "openai/m" }, env: { [key]: "made-up" } };
      const told = describe(await replay(recording("401"), expected.endings[401][0], options));
      assert.match(told, new RegExp(`A key is set in ${key}`));
      assert.doesNotMatch(told, /made-up/);
    });
  }

  Deno.test(`${provider}: a limit in dollars is counted, or the CLI is not started`, async () => {
    const request = { model: "house", maxCostUsd: 5 };
    const prices = { house: { input: 1, output: 10, cache_read: 0 } };
    const [input, output] = expected.usage;
    const priced = await replay(recording("success"), 0, { request: { ...request, prices } });
    assert.equal(priced.usage.cost_usd, (input + 10 * output) / 1e6);
    if (provider === "claude") return;
    const unpriced = await replay(recording("success"), 0, { request });
    assert.match(describe(unpriced), /^unusable: .*"prices": \{"house"/);
    assert.equal(unpriced.options, undefined);
  });

  Deno.test(`${provider}: a reply that talks of errors is a reply, and half a stream is not`, async () => {
    const talk = "401 Unauthorized, status 429: usage limit, insufficient_quota";
    const talking = recording("success").replaceAll(/(?:hello|a)\.txt\./g, talk);
    assert.match(describe(await replay(talking)), /^replied: .*401 Unauthorized/);
    const lines = recording("success").split("\n");
    assert.match(describe(await replay(lines.slice(0, lines.length / 2).join("\n"))), /^failed: /);
  });

  Deno.test(`${provider}: only ${variable}=1 lifts its confinement`, async () => {
    const cases = [
      [{}, "0", confined],
      [{}, "1", unrestricted],
      ...readOnly ? [[REVIEW, "1", readOnly]] : [[REVIEW, "", null], [REVIEW, "1", unrestricted]],
    ];
    for (const [role, value, mode] of cases) {
      const request = { ...role, model: "some-model" };
      const called = await replay(recording("success"), 0, { request, env: { [variable]: value } });
      if (mode === null) {
        assert.match(describe(called), new RegExp(`^unusable: .*${variable}=1`));
        assert.equal(called.options, undefined);
      } else {
        assert.match(called.options, mode);
        assert.match(called.options, /--model[= ]some-model/);
        assert.equal(unrestricted.test(called.options), mode === unrestricted);
      }
    }
  });
}
