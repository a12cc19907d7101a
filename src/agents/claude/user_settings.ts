// The user's settings are not loaded, since their hooks would run. What signs them in or restricts them is kept.
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { readText } from "../../exec/system/files.ts";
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

export function claudeFolder(): string {
  return folderIn("CLAUDE_CONFIG_DIR", "~/.claude");
}

export function userSettings(): z.infer<typeof schema> {
  return schema.parse(parse(readText(join(claudeFolder(), "settings.json")) ?? ""));
}
