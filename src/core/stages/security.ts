// A second reviewer looks for holes in the whole change.
import { INTEGRATION } from "../chain.ts";
import type { Facts } from "../facts.ts";
import { securityPass } from "../strict.ts";
import type { Stage, Step } from "./stage.ts";

export const security: Stage = { roles: ["developer", "reviewer", "security"], steps };

/** A failure here, as a refusal at the next stage, reopens the integration. */
function steps({ progress }: Facts): Step[] {
  return securityPass(progress) ? [] : [{ kind: "review", role: "security", task: INTEGRATION }];
}
