// An outline says what scripts may rely on. Under each `# heading`, a line is a subject and facts about it.
// A later program keeps an outline if it has every line, whatever lines and facts it adds.

export type Outline = Record<string, string[]>;

/** Keys whose values scripts act on. Of other text and numbers, such as prose and times, only the type counts. */
const MEANINGFUL = new Set(
  ("id feature track status stage health health_reasons reasons terminal ending type action role agent task " +
    "ref branch onto attempts attempt level previous code_version severity kind rule outcome resolution " +
    "failure_class source state how decision comparison code").split(" "),
);

/** A line for each object: `key=value`, `key:type`, or a bare `key` where it was null. */
export function outlineJson(value: unknown, path = "$"): string[] {
  if (Array.isArray(value)) return [...new Set(value.flatMap((item) => outlineJson(item, `${path}[]`)))];
  if (!isObject(value)) return [];
  const entries = Object.entries(value);
  return [
    [path, ...entries.flatMap(([key, inner]) => facts(key, inner))].join(" "),
    ...entries.flatMap(([key, inner]) => outlineJson(inner, `${path}.${key}`)),
  ];
}

function facts(key: string, value: unknown, name = key): string[] {
  if (Array.isArray(value)) {
    const items = value.filter((item) => !isObject(item)).flatMap((item) => facts(key, item, `${name}[]`));
    return [`${name}:array`, ...new Set(items)];
  }
  const exact = typeof value === "boolean" || MEANINGFUL.has(key) && !isObject(value) && isWord(value);
  if (exact) return [`${name}=${JSON.stringify(value)}`];
  return [value === null ? name : `${name}:${typeof value}`];
}

const isObject = (value: unknown) => typeof value === "object" && value !== null;
/** Neither prose nor a hash. */
const isWord = (value: unknown) => !/\s|[0-9a-f]{8}/.test(String(value));

/** A line for each value that a JSON Schema takes. */
export function outlineSchema(schema, path = "$", optional = false): string[] {
  const { type = [], enum: choices = [], properties = {}, required = [], items, anyOf } = schema;
  if (anyOf) return anyOf.flatMap((branch) => outlineSchema(branch, path, optional));
  return [
    [path, type, optional ? "optional" : [], choices.map((choice) => JSON.stringify(choice))].flat().join(
      " ",
    ),
    ...Object.entries(properties).flatMap(([key, inner]) =>
      outlineSchema(inner, `${path}.${key}`, !required.includes(key))
    ),
    ...items ? outlineSchema(items, `${path}[]`) : [],
  ];
}

export function format(outline: Outline): string {
  return Object.entries(outline).map(([heading, lines]) => [`# ${heading}`, ...lines, ""].join("\n")).join(
    "\n",
  );
}

/** `id="f"` says `id:string` too, and both say `id`. */
function implies(found: string, fact: string): boolean {
  return [found, found.replace(/=".*/, ":string"), found.split(/[:=]/)[0]].includes(fact);
}

/** What `golden` says and `outline` does not. */
export function lost(golden: string, outline: Outline): string[] {
  return golden.split(/^# /m).slice(1).flatMap((section) => {
    const [heading, ...lines] = section.trim().split("\n");
    if (!outline[heading]) return [`${heading}: gone`];
    return lines.flatMap((line) => {
      const [subject, ...wanted] = line.split(" ");
      const [closest] = outline[heading].map((it) => it.split(" ")).filter(([first]) => first === subject)
        .map((found) => wanted.filter((fact) => !found.some((it) => implies(it, fact))))
        .sort((a, b) => a.length - b.length);
      if (!closest) return [`${heading}: ${subject} is gone`];
      return closest.length > 0 ? [`${heading}: ${subject} lacks ${closest.join(" ")}`] : [];
    });
  });
}
