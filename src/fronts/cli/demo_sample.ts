// The demo's repository: a small shell program, a scripted agent and two queued requests.
import { join } from "node:path";
import { formatJson } from "../../core/documents/json_file.ts";
import { HarnessError, messageOf } from "../../core/error.ts";
import { normalizeText } from "../../core/text.ts";
import { openHarness } from "../../engine/harness/harness.ts";
import { git } from "../../exec/git/git.ts";
import { writeAtomic } from "../../exec/system/files.ts";
import { realPath } from "../../exec/system/paths.ts";
import { posixShell } from "../../exec/system/platform.ts";
import readme from "../../../templates/demo/README.md" with { type: "text" };
import price from "../../../templates/demo/lib/price.awk" with { type: "text" };
import print from "../../../templates/demo/lib/print.awk" with { type: "text" };
import receipt from "../../../templates/demo/receipt.sh" with { type: "text" };
import agent from "../../../templates/demo/scripted-agent/agent.sh" with { type: "text" };
import bulkDiscount from "../../../templates/demo/scripted-agent/bulk-discount.sh" with { type: "text" };
import salesTax from "../../../templates/demo/scripted-agent/sales-tax.sh" with { type: "text" };
import testRunner from "../../../templates/demo/test/run.sh" with { type: "text" };
import totalTest from "../../../templates/demo/test/total_test.sh" with { type: "text" };

export interface SampleOptions {
  /** How many seconds each call of the scripted agent takes. By default it replies at once. */
  pace?: number;
  /** Those to queue, by id. */
  requests?: Record<string, string>;
}

/** By id. The first is repaired once the tester has caught its bug, and the second parks with a question. */
export const REQUESTS = {
  "bulk-discount": "Take 10% off any line of ten or more items",
  "sales-tax": "Add a --tax option that puts sales tax on the receipt",
};

const FILES = {
  "README.md": readme,
  "receipt.sh": receipt,
  "lib/price.awk": price,
  "lib/print.awk": print,
  "test/run.sh": testRunner,
  "test/total_test.sh": totalTest,
  "scripted-agent/agent.sh": agent,
  "scripted-agent/bulk-discount.sh": bulkDiscount,
  "scripted-agent/sales-tax.sh": salesTax,
};

/** In the repository's own config, so that they also hold for what the user types there afterwards. */
const GIT_SETTINGS = {
  "user.name": "agent-harness demo",
  "user.email": "demo@example.com",
  "commit.gpgSign": "false",
  "core.attributesFile": "/dev/null",
  "core.autocrlf": "false",
  "core.excludesFile": "/dev/null",
  "core.fsmonitor": "false",
  "core.hooksPath": ".git/hooks",
  "merge.ff": "true",
  "merge.verifySignatures": "false",
};

/** Creates the sample in a new temporary folder, queues its requests and returns the folder. */
export async function createSample({ pace = 0, requests = REQUESTS }: SampleOptions = {}): Promise<string> {
  const root = temporaryFolder();
  for (const [path, text] of Object.entries({ ...FILES, "harness.config.json": config(pace) })) {
    writeAtomic(join(root, path), normalizeText(text));
  }
  await commitAll(root);
  const harness = await openHarness(root);
  for (const [id, request] of Object.entries(requests)) {
    await harness.add(request, { id, autoApprove: true });
  }
  return root;
}

function temporaryFolder(): string {
  try {
    return realPath(Deno.makeTempDirSync({ prefix: "agent-harness-demo-" }));
  } catch (cause) {
    throw new HarnessError("operational", `Cannot make a temporary folder: ${messageOf(cause)}`, {
      hint: "Set TMPDIR to a folder that you can write to",
    });
  }
}

function config(pace: number): string {
  return formatJson({
    checks: { test: "sh test/run.sh" },
    roles: { default: { provider: "scripted" }, tester: { provider: "scripted" } },
    observability: { enabled: false },
    providers: { scripted: { command: [posixShell(), "scripted-agent/agent.sh", String(pace)] } },
  });
}

async function commitAll(root: string): Promise<void> {
  // Inherited settings, object stores and the like belong to the user's own repository, not to the sample.
  for (const name of (await git(root, ["rev-parse", "--local-env-vars"])).split("\n")) Deno.env.delete(name);
  await git(root, ["init", "--template=", "--initial-branch=main"]);
  for (const setting of Object.entries(GIT_SETTINGS)) await git(root, ["config", ...setting]);
  await git(root, ["add", "--all"]);
  await git(root, ["commit", "--message=Print a receipt for an order"]);
}
