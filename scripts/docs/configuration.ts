// docs/reference/configuration.md, from the config's JSON Schema.
import { configJsonSchema, type JsonSchema } from "../../src/tools/project/config_schema.ts";
import { markdownTable } from "../../src/core/text.ts";
import { blocks, code, NOTICE } from "./markdown.ts";

const INTRODUCTION = `# Configuration

${NOTICE}

\`harness.config.json\`, at the top of the repository, is optional, and so is each key in it. It may hold comments and trailing commas. Outside \`roles\`, an unknown key is ignored, with a warning from \`loop\`.

\`\`\`json
{
  "checks": { "test": "npm test", "lint": { "command": "npm run lint", "timeout": 120 } },
  "roles": { "reviewer": { "provider": "codex" } },
  "workspace": { "setup": "npm ci", "copy": [".env"] },
  "loop": { "parallel": 2 }
}
\`\`\`

\`init\` writes [the JSON Schema](../config.schema.json) to \`.harness/config.schema.json\`, and names it under \`$schema\` in a config that it creates. An editor then completes and checks the keys. For a config of your own, add \`"$schema": "./.harness/config.schema.json"\` and run \`init\` again.`;

export interface Key {
  path: string;
  schema: JsonSchema;
}

export function configurationPage(): string {
  const sections = childrenOf({ path: "", schema: configJsonSchema() }).flatMap((top) => {
    const inner = keysUnder(top);
    const rows = (inner.length > 0 ? inner : [top]).map(rowOf);
    const names = namesOf(top.schema)?.map((name) => code(String(name))).join(", ");
    return [
      `## ${top.path}`,
      inner.length > 0 ? `${top.schema.description}.${names ? ` The names are ${names}.` : ""}` : "",
      markdownTable(["Key", "Type", "Default", "Meaning"], rows),
    ];
  });
  return blocks([INTRODUCTION, ...sections]);
}

/** Every key at any depth. The entry of a map counts only if there is something to say of it. */
export function keysUnder(key: Key): Key[] {
  return childrenOf(key).flatMap((child) => [
    ...child.schema.description || !/[>\]]$/.test(child.path) ? [child] : [],
    ...keysUnder(child),
  ]);
}

function childrenOf({ path, schema: { properties, additionalProperties, items } }: Key): Key[] {
  // Every role has the same keys, which are listed once.
  const named = path === "roles" ? { "<name>": properties?.default, tester: properties?.tester } : properties;
  const children = [
    ...Object.entries(named ?? {}).map(([name, inner]) => [path ? `${path}.${name}` : name, inner] as const),
    [`${path}.<name>`, additionalProperties] as const,
    [`${path}[]`, items] as const,
  ];
  return children.flatMap(([path, schema]) => isSchema(schema) ? [{ path, schema }] : []);
}

function rowOf({ path, schema }: Key): string[] {
  const value = JSON.stringify(schema.default)?.replaceAll(',"', ', "');
  return [code(path), typeOf(schema), value && value !== "{}" ? code(value) : "", schema.description ?? ""];
}

function typeOf(schema: JsonSchema): string {
  const { items, additionalProperties: values } = schema;
  if (schema.enum) return schema.enum.map((value) => code(JSON.stringify(value))).join(", ");
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (isSchema(items)) return `list of ${typeOf(items)}`;
  if (isSchema(values)) return `map of ${typeOf(values)}`;
  return [schema.type].flat().join(" or ");
}

function namesOf({ propertyNames }: JsonSchema): JsonSchema["enum"] {
  return isSchema(propertyNames) ? propertyNames.enum : undefined;
}

function isSchema(value: unknown): value is JsonSchema {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
