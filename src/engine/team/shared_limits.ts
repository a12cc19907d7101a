// Usage limits, kept by login, so that one worker's limit pauses those who would meet it too.
import { join } from "node:path";
import { firstSet, vendorKeys } from "../../agents/keys.ts";
import type { Config } from "../../core/config.ts";
import { sha256 } from "../../core/documents/signature.ts";
import { expandHome } from "../../exec/places.ts";
import { readText } from "../../exec/system/files.ts";
import type { PostgresStore } from "../../store/postgres/postgres_store.ts";

/** As a length of time, since clocks may disagree. */
export interface Limit {
  seconds: number;
  reason: string;
}

/** What tells two logins apart: a key, or else the account that the CLI has noted. */
const LOGINS: Record<string, () => string | undefined> = {
  claude: () =>
    valuesOf(firstSet("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")) ??
      fieldOf(Deno.env.get("CLAUDE_CONFIG_DIR") ?? "~", ".claude.json", "accountUuid"),
  codex: () =>
    valuesOf(firstSet("CODEX_API_KEY", "OPENAI_API_KEY")) ??
      fieldOf(Deno.env.get("CODEX_HOME") ?? "~/.codex", "auth.json", "account_id"),
  gemini: () => valuesOf(vendorKeys("google/")) ?? fieldOf("~/.gemini", "google_accounts.json", "active"),
  grok: () => valuesOf(vendorKeys("xai/")),
  opencode: () => valuesOf(vendorKeys(undefined)),
  pi: () => valuesOf(vendorKeys(undefined)),
};

export class SharedLimits {
  constructor(private readonly store: PostgresStore, private readonly config: Config) {}

  async put(name: string, { seconds, reason }: Limit): Promise<void> {
    const { database } = await this.store.open();
    await database.query(
      `insert into agent_harness.usage_limits values ($1, now() + make_interval(secs => $2), $3)
       on conflict (login) do update set until = greatest(usage_limits.until, excluded.until), reason = $3`,
      [await this.#loginOf(name), seconds, reason.replaceAll("\0", "")],
    );
  }

  async get(name: string): Promise<Limit | undefined> {
    const { database } = await this.store.open();
    const [limit] = await database.query<Limit>(
      `select extract(epoch from until - now())::float as seconds, reason
       from agent_harness.usage_limits where login = $1 and until > now()`,
      [await this.#loginOf(name)],
    );
    return limit;
  }

  /** A login that cannot be told is taken to be that of all this repository's workers. */
  async #loginOf(name: string): Promise<string> {
    const provider = name.replace(/ \(.*/, "");
    const login = Object.hasOwn(this.config.providers, provider) ? undefined : LOGINS[provider]?.();
    return sha256(`${name}\n${login ?? (await this.store.open()).repository}`);
  }
}

function valuesOf(variables: string[]): string | undefined {
  return variables.map((name) => Deno.env.get(name)).join() || undefined;
}

function fieldOf(folder: string, file: string, field: string): string | undefined {
  return readText(join(expandHome(folder), file))?.match(`"${field}": *"([^"]+)"`)?.[1];
}
