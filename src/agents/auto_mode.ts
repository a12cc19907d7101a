// Unrestricted mode. Only the environment can turn it on, since an agent can edit the config.
import type { Role } from "../core/roles.ts";
import type { Adapter } from "./adapter.ts";

/** A role that only reads gains nothing from it, and stays confined wherever the CLI can do that. */
export function isUnrestricted(adapter: Adapter, write: boolean): boolean {
  return Deno.env.get(variableOf(adapter)) === "1" && (write || adapter.cannotConfine === "readers");
}

/** Why the CLI may not play this role, if it may not. */
export function refusalOf(
  adapter: Adapter,
  role: Role,
  write: boolean,
): { reason: string; hint: string } | undefined {
  if (adapter.cannotConfine !== (write ? "writers" : "readers") || isUnrestricted(adapter, write)) return;
  return {
    reason: `${adapter.name} has no way to keep the ${role} ${
      write ? "inside its workspace" : "from writing"
    }`,
    hint: `Get the sandbox working (see agent-harness doctor), give the role another provider, or set ${
      variableOf(adapter)
    }=1 to let it run unrestricted`,
  };
}

function variableOf({ name }: Adapter): string {
  return `ALLOW_AUTO_MODE_${name.toUpperCase()}`;
}
