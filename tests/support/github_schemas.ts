// GitHub's published descriptions of its two APIs, against which the stand-in checks itself and its callers.
import { Ajv } from "ajv";
import { buildClientSchema, execute, parse, validate } from "graphql";

const read = (path) =>
  JSON.parse(Deno.readTextFileSync(new URL(`../../node_modules/@octokit/${path}`, import.meta.url)));
// By path, since the packages' own entries load every edition, which is hundreds of megabytes.
const rest = read("openapi/generated/api.github.com.json");
const graph = buildClientSchema(read("graphql-schema/schema.json"), { assumeValid: true });
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });

const resolve = (node) =>
  node?.$ref ? resolve(node.$ref.split("/").slice(1).reduce((at, key) => at[key], rest)) : node;

/** With its references followed, and a `nullable` that has no type beside it spelled as JSON Schema does. */
function standalone(node) {
  const found = resolve(node);
  if (Array.isArray(found)) return found.map(standalone);
  if (!found || typeof found !== "object") return found;
  const { example: _, ...schema } = found;
  const { nullable, ...plain } = Object.fromEntries(
    Object.entries(schema).map(([key, each]) => [key, standalone(each)]),
  );
  return nullable ? { anyOf: [{ type: "null" }, plain] } : plain;
}

const validators = new Map();
function check(what: string, schema, value): void {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(standalone(schema)));
  const isValid = validators.get(schema);
  if (!isValid(value)) throw new Error(`${what}: ${ajv.errorsText(isValid.errors)}`);
}

/** The operation that a request is for. Throws if there is none, or the request does not fit it. */
export function operationFor(method: string, path: string, body: unknown) {
  const fits = (template) => new RegExp(`^${template.replace(/\{[^}]+\}/g, "([^/]+)")}$`).exec(path);
  const template =
    Object.keys(rest.paths).filter((each) => rest.paths[each][method.toLowerCase()] && fits(each))
      .sort((a, b) => a.split("{").length - b.split("{").length)[0];
  if (!template) throw new Error(`GitHub has no ${method} ${path}`);
  const { operationId, requestBody, responses, parameters } = rest.paths[template][method.toLowerCase()];
  const values = fits(template).slice(1).map(decodeURIComponent);
  const params = Object.fromEntries([...template.matchAll(/\{([^}]+)\}/g)].map(([, name], index) => {
    const { schema } = parameters.map(resolve).find((each) => each.name === name);
    const value = schema.type === "integer" ? Number(values[index]) : values[index];
    check(`${name} of ${operationId}`, schema, value);
    return [name, value];
  }));
  if (requestBody) {
    check(`The request to ${operationId}`, requestBody.content["application/json"].schema, body);
  }
  return {
    id: operationId,
    params,
    /** GitHub's own example of this reply, with `fields` over it. */
    reply(status: number, fields = {}) {
      if (!responses[status]) throw new Error(`${operationId} never answers ${status}`);
      const { schema, examples = {} } = resolve(responses[status]).content?.["application/json"] ?? {};
      const value = { ...resolve(Object.values(examples)[0])?.value, ...fields };
      if (schema) check(`The reply of ${operationId}`, schema, value);
      return value;
    },
  };
}

/** Runs a query on plain objects. Throws if it, or what they give, does not fit the schema. */
export async function runQuery({ query, variables }, rootValue) {
  const document = parse(query);
  const [invalid] = validate(graph, document);
  if (invalid) throw invalid;
  const { data, errors } = await execute({ schema: graph, document, rootValue, variableValues: variables });
  const misfit = errors?.find(({ originalError }) => !originalError?.type);
  if (misfit) throw misfit;
  return {
    data,
    errors: errors?.map(({ message, path, originalError }) => ({ type: originalError.type, path, message })),
  };
}
