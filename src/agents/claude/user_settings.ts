// The user's own settings are not loaded, since their hooks would run. What signs them in or restricts them is kept.
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { readText } from "../../exec/system/files.ts";
import { firstSet } from "../keys.ts";
import { folderIn } from "../needs.ts";

// One value of the wrong type would make the CLI drop all of our settings, the guard among them.
const text = z.string().optional().catch(undefined);
const rules = z.array(z.string()).catch([]);
const schema = z.object({
  apiKeyHelper: text,
  awsAuthRefresh: text,
  awsCredentialExport: text,
  gcpAuthRefresh: text,
  model: text,
  env: z.record(z.string(), z.coerce.string()).catch({}),
  permissions: z.object({ allow: rules, deny: rules }).catch({ allow: [], deny: [] }),
}).catch({ env: {}, permissions: { allow: [], deny: [] } });

const PATH_RULE = /^((?:Read|Edit)\()\/(?!\/)/;
const HELPER = "apiKeyHelper";
/** In the order that they count. */
const CREDENTIALS = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", HELPER, "CLAUDE_CODE_OAUTH_TOKEN"];
const CLOUD_CREDENTIALS = {
  CLAUDE_CODE_USE_BEDROCK: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_PROFILE", "AWS_ACCESS_KEY_ID"],
  CLAUDE_CODE_USE_VERTEX: ["GOOGLE_APPLICATION_CREDENTIALS"],
  CLAUDE_CODE_USE_FOUNDRY: ["ANTHROPIC_FOUNDRY_API_KEY"],
};

export function claudeFolder(): string {
  return folderIn("CLAUDE_CONFIG_DIR", "~/.claude");
}

type Settings = z.infer<typeof schema>;

/** In Claude Code's order, the weakest first. The project's are among them, or the user's would outrank those. */
function layersOf(checkout: string): [file: string, settings: Settings][] {
  return [
    join(claudeFolder(), "settings.json"),
    join(checkout, ".claude/settings.json"),
    join(checkout, ".claude/settings.local.json"),
  ].map((file) => [file, schema.parse(parse(readText(file) ?? ""))]);
}

/** What was allowed in the checkout was allowed to a session that a person watched, so that is left out. */
export function userSettings(checkout: string): Settings {
  return layersOf(checkout).map(([, settings]) => settings).reduce((
    below,
    { env, permissions, ...rest },
  ) => ({
    ...below,
    ...rest,
    env: { ...below.env, ...env },
    permissions: {
      allow: below.permissions.allow,
      // One slash starts from the project whose settings hold the rule.
      deny: [...below.permissions.deny, ...permissions.deny.map((rule) => rule.replace(PATH_RULE, "$1./"))],
    },
  }));
}

/** Where the credential that Claude Code uses is set, unless it is a login. */
export function credentialSource(checkout: string): string[] {
  const layers = layersOf(checkout).reverse();
  function sourceOf(name: string): string[] {
    const [file, settings] = layers.find(([, it]) => name === HELPER ? it[name] : name in it.env) ?? [];
    if (!settings) return firstSet(name);
    if (name === HELPER) return [`"${name}" in ${file}`];
    return settings.env[name] ? [`${name}, under "env" in ${file}`] : [];
  }
  const { env } = userSettings(checkout);
  const isOn = (name: string): boolean => /^(?:1|true|yes|on)$/i.test(env[name] ?? Deno.env.get(name) ?? "");
  const ofCloud = Object.entries(CLOUD_CREDENTIALS).find(([name]) => isOn(name))?.[1];
  return (ofCloud ?? CREDENTIALS).flatMap(sourceOf).slice(0, 1);
}
