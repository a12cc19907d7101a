// Stands in for the `claude` CLI in the captures. Its replies, tool calls and usage are all made up.
import { setTimeout as sleep } from "node:timers/promises";
import { printJsonLine } from "../../src/exec/system/output.ts";
import { writeAtomic } from "../../src/exec/system/files.ts";

const [role, feature, task, attempt] = ["ROLE", "FEATURE", "TASK", "ATTEMPT"]
  .map((name) => Deno.env.get(`HARNESS_${name}`) ?? "");
const prompt = await new Response(Deno.stdin.readable).text();
const isStory = feature?.includes("cancel");

const FILES: Record<string, [path: string, code: string]> = {
  schema: ["db/migrations/014_cancellation.sql", "ALTER TABLE orders ADD COLUMN cancelled_at timestamptz;\n"],
  api: [
    "src/orders/cancel.js",
    "export async function cancel(order) {\n" +
    (attempt === "1" ? "" : '  if (order.shippedAt) throw new Conflict("The order has shipped");\n') +
    "  await orders.update(order.id, { cancelledAt: new Date() });\n}\n",
  ],
  refund: ["src/payments/refund.js", "export const refund = (order) => gateway.refund(order.charge);\n"],
  button: ["web/OrderPage.jsx", "export const Cancel = () => <button>Cancel order</button>;\n"],
  change: [`src/${feature}.js`, "export {};\n"],
};

const DISCOVERY = `# Discovery: order cancellation

## Intent & Scope
A customer cancels their own order from its page. Orders live in src/orders, and charges go through the gateway.
`;

const QUESTIONS = `
## Open questions
- Can an order be cancelled after it has shipped?
  - No: it is refused, and the customer is pointed to returns
  - Yes, until it is delivered
- What happens to the payment?
  - It is refunded in full, at once
  - It becomes store credit
`;

const REQUIREMENTS = `
## Edge Cases
- A shipped order: refused with 409.
- Cancelled twice: refunded once.

## Non-functionals
- None beyond the project's own.

## Acceptance Criteria
- AC1: An unshipped order can be cancelled from its page.
- AC2: Cancelling refunds the charge in full.
- AC3: A shipped order cannot be cancelled.
`;

function taskBlock(id: string, agent: string, estimate: number, ...fields: string[]): string {
  const lines = [
    `id: ${id}`,
    `agent: specialist-${agent}`,
    `footprint: [${FILES[id]?.[0]}]`,
    `est_tokens: ${estimate}`,
  ];
  return `## ${id}\n\n\`\`\`task\n${[...lines, ...fields].join("\n")}\n\`\`\`\n`;
}

function plan(): string {
  if (!isStory) return `# Plan\n\n${taskBlock("change", "backend", 20_000, "satisfies: [AC1, AC2, AC3]")}`;
  return [
    "# Plan: order cancellation\n",
    taskBlock("schema", "database", 12_000, "produces: [order-schema]", "satisfies: [AC1]"),
    taskBlock(
      "api",
      "backend",
      30_000,
      "consumes: [order-schema]",
      "produces: [cancel-api]",
      "satisfies: [AC1, AC3]",
    ),
    taskBlock("refund", "backend", 25_000, "consumes: [order-schema]", "satisfies: [AC2]"),
    taskBlock("button", "frontend", 20_000, "consumes: [cancel-api]", "satisfies: [AC1]"),
    "```contract cancel-api.md\n# POST /orders/:id/cancel\n- 200 with the order\n- 409 if it has shipped\n```",
    "```contract order-schema.md\n# orders\n- cancelled_at: timestamptz, null until cancelled\n```",
  ].join("\n");
}

function review(): string {
  const fail = (failure_class: string, file: string, detail: string): string =>
    JSON.stringify({
      status: "fail",
      failure_class,
      findings: [{ id: "F1", severity: "error", file, detail }],
    });
  if (task === "api" && attempt === "1") {
    return fail("contract", "src/orders/cancel.js:2", "A shipped order is cancelled too; AC3 asks for a 409");
  }
  if (feature === "gift-cards") {
    return fail(
      "ambiguity",
      `src/${feature}.js`,
      "Do gift cards expire? The terms page and the request disagree",
    );
  }
  return JSON.stringify({ status: "pass", failure_class: null, findings: [] });
}

function useTool(name: string, subject: string, tokens: number): void {
  const content = [{ type: "tool_use", id: crypto.randomUUID(), name, input: { description: subject } }];
  printJsonLine({ type: "assistant", message: { id: "m", usage: { input_tokens: tokens }, content } });
}

const [path, code] = FILES[task ?? ""] ?? ["src/orders/index.js", ""];
const tokens = role === "developer" ? 22_000 + 260 * code.length : 14_000 + prompt.length * 9;
useTool("Grep", "shippedAt", tokens / 4);
useTool("Read", "src/orders/index.js", tokens / 2);
if (role === "developer") {
  writeAtomic(path, code);
  useTool("Edit", path, tokens);
  if (task === "refund") useTool("Bash", "npm test -- payments", tokens);
}
// Two tasks stay at work for as long as the pictures take.
await sleep(task === "refund" || task === "button" ? 600_000 : isStory ? 1000 : 0);

const replies: Record<string, () => string> = {
  interviewer: () => DISCOVERY + (isStory && attempt === "1" ? QUESTIONS : REQUIREMENTS),
  researcher: () => "# Context\n\nOrders are in src/orders.",
  planner: plan,
  reviewer: review,
};
const result = replies[role ?? ""]?.() ?? "Done.";
printJsonLine({ type: "result", result, usage: { input_tokens: tokens }, total_cost_usd: tokens * 6e-6 });
