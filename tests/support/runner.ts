// The real runner, for a test that has a folder and no repository.
import { configSchema } from "../../src/core/config.ts";
import { confinementOf, createRunner, type Runner } from "../../src/exec/runner.ts";

/** The options of a test that is skipped where no sandbox can start. */
export const needsSandbox = {
  get ignore() {
    return !confinementOf(configSchema.parse({})).confined;
  },
};

export function runnerIn(stateDir: string, config = {}): Runner {
  const repository = { root: `${stateDir}/checkout`, commonDir: `${stateDir}/checkout/.git`, stateDir };
  return createRunner({ repository, config: configSchema.parse(config) });
}
