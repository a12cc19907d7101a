import assert from "node:assert/strict";
import { ANSWER, APPROVE, REJECT, REQUEUE } from "../../core/asks/ask.ts";
import { choicesFor } from "./directions.ts";

Deno.test("a host is offered a question's own actions, and words or a retry unless it is a yes or no", () => {
  const choices = (...actions) => choicesFor({ actions }).join(" ");
  assert.equal(choices(APPROVE, REJECT), "approve reject");
  assert.equal(choices(APPROVE, REJECT, ANSWER), "approve reject answer");
  assert.equal(choices(APPROVE), "approve answer requeue");
  assert.equal(choices({ verb: "abandon" }), "answer requeue");
  assert.equal(choices(REQUEUE, { ...REQUEUE, red_base: true }), "requeue red_base");
});
