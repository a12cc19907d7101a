// The real runner, for a test that has a folder and no repository.
import { configSchema } from "../../src/core/config.ts";
import { createRunner, type Runner } from "../../src/exec/runner.ts";

export function runnerIn(stateDir: string, config = {}): Runner {
  const repository = { root: `${stateDir}/checkout`, commonDir: `${stateDir}/checkout/.git`, stateDir };
  return createRunner({ repository, config: configSchema.parse(config) });
}
