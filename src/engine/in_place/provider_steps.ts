// The reviews and tests that the config gives to a provider. Each is the loop's own step, in a clone.
import type { AgentStep } from "../../core/stages/stage.ts";
import { runAgentStep } from "../calls/agent_step.ts";
import { AuditTrail } from "../audit/audit_trail.ts";
import { runContext } from "../calls/run_context.ts";
import { takeOver } from "../claim.ts";
import type { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { ClonePool } from "../workspaces/pool.ts";

export class ProviderSteps {
  readonly #context = runContext();

  constructor(private readonly project: Project) {}

  /** `roles.default` does not count: it is there for the loop, and a user of MCP expects no second bill. */
  takes({ kind, role }: AgentStep): boolean {
    return (kind === "review" || kind === "test") && this.project.config.roles[role]?.provider !== undefined;
  }

  async run(feature: Feature, step: AgentStep, signal: AbortSignal): Promise<void> {
    await takeOver(feature);
    using clones = new ClonePool();
    const trail = new AuditTrail(this.project, {});
    trail.follow(feature);
    let ending = "failed";
    try {
      await runAgentStep(feature, step, { clones, signal }, { ...this.#context, trail });
      ending = "finished";
    } finally {
      await trail.end(signal.aborted ? "interrupted" : ending, {});
    }
  }
}
