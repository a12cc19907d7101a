// Rust. Not every type has a default, and only the compiler knows of those from other files.
import type { Node } from "web-tree-sitter";
import { ancestors, type Dialect, field, insert, partsOf } from "./dialect.ts";

interface Value {
  text: string;
  mayBreak?: boolean;
}

const DEFAULT = "Default::default()";
const HAS_DEFAULT =
  /^(?:String|Vec|VecDeque|(?:Hash|BTree)(?:Map|Set)|BinaryHeap|PathBuf|OsString|Duration)$/;
const LITERALS: [RegExp, string][] = [
  [/^\(\)$/, "()"],
  [/^bool$/, "false"],
  [/^char$/, "'\\0'"],
  [/^[iu](?:\d+|size)$/, "0"],
  [/^f(?:32|64)$/, "0.0"],
  [/^&(?:'\w+ )?str$/, '""'],
  [/^&(?:'\w+ )?\[[^;]*\]$/, "&[]"],
  [/^(?:\w+::)*Ordering$/, "::core::cmp::Ordering::Equal"],
  [/^(?:\w+::)*Option</, "None"],
  [/^(?:\w+::)*fmt::Result$/, "Ok(())"],
];

export const rust: Dialect = {
  functions: ["function_item"],
  isInlineTest: (node) =>
    node.type !== "attribute_item" && attributesOf(node).some(({ text }) => isForTests(text)),
  empty(fn, body) {
    const type = field(fn, "return_type");
    const value = type ? valueOf(type, fn) : { text: "" };
    const isConst = partsOf(fn).some(({ type, text }) =>
      type === "function_modifiers" && text.includes("const")
    );
    if (!value || isConst && value.text.includes(DEFAULT)) return undefined;
    const at = partsOf(body).findLast(({ type }) => type === "inner_attribute_item")?.endIndex ??
      body.startIndex + 1;
    return { edits: [insert(at, ` if true { return ${value.text}; }`)], mayBreak: value.mayBreak || isConst };
  },
};

function isForTests(attribute: string): boolean {
  return /^#\[(?:(?:\w+::)*(?:rs)?test[\](]|cfg\((?:test\)|all\((?:[^()]*,)?test[,)]))/.test(
    attribute.replace(/\s/g, ""),
  );
}

/** The attributes and comments above an item, nearest first. */
export function attributesOf(item: Node): Node[] {
  const above = item.previousNamedSibling;
  if (!above || !/^attribute_item$|comment$/.test(above.type)) return [];
  const higher = attributesOf(above);
  return higher.length > 0 || /^(?:#|\/\/\/|\/\*\*)/.test(above.text) ? [above, ...higher] : [];
}

function valueOf(type: Node, fn: Node): Value | undefined {
  const literal = LITERALS.find(([pattern]) => pattern.test(type.text))?.[1];
  if (literal) return { text: literal };
  // A builder's step that does nothing.
  const receiver = partsOf(field(fn, "parameters")).find(({ type }) => type === "self_parameter")?.text;
  if (receiver?.replace(/^mut /, "").replace("self", "Self") === type.text) return { text: "self" };

  const name = (field(type, "type") ?? type).text.replace(/^(?:\w+::)*/, "");
  const inner = partsOf(field(type, "type_arguments")).filter(({ type }) => type !== "lifetime");
  if (type.type === "tuple_type") {
    const value = joined(partsOf(type).map((part) => valueOf(part, fn)));
    return value && { ...value, text: `(${value.text})` };
  }
  if (!/^(?:generic_type|(?:scoped_)?type_identifier|array_type)$/.test(type.type)) return undefined;
  if (name.endsWith("Result") && (inner[0] || name === "Result")) {
    const value = inner[0] ? valueOf(inner[0], fn) : { text: DEFAULT, mayBreak: true };
    return value && { text: `Ok(${value.text})`, mayBreak: value.mayBreak || name !== "Result" };
  }
  if (HAS_DEFAULT.test(name)) {
    return { text: DEFAULT, mayBreak: /^Hash/.test(name) && inner.length > (name === "HashMap" ? 2 : 1) };
  }
  if (/^Non(?:Zero|Null)/.test(name) || inner.some(({ text }) => /^(?:dyn|impl) /.test(text))) {
    return undefined;
  }
  return declaredValue(name, fn);
}

/** For a type of the project's own. */
function declaredValue(written: string, fn: Node): Value | undefined {
  const impl = ancestors(fn).find(({ type }) => type === "impl_item");
  const name = written === "Self" ? field(impl, "type")?.text.replace(/<.*/s, "") : written;
  const root = fn.tree.rootNode;
  const declaration = root.descendantsOfType(["struct_item", "enum_item"]).find((it) =>
    field(it, "name")?.text === name
  );
  if (declaration && attributesOf(declaration).some(({ text }) => /^#\[derive\(.*\bDefault\b/s.test(text))) {
    return { text: DEFAULT, mayBreak: field(declaration, "type_parameters") !== undefined };
  }
  if (!declaration) {
    return field(fn, "name")?.text === "default" ? undefined : { text: DEFAULT, mayBreak: true };
  }
  // Built from its parts, since a default written by hand may call this very function.
  const body = field(declaration, "body");
  if (declaration.type === "enum_item") {
    const plain = partsOf(body).find((variant) => variant.type === "enum_variant" && !field(variant, "body"));
    return plain && { text: `${name}::${field(plain, "name")?.text}` };
  }
  const fields = body?.type === "field_declaration_list"
    ? partsOf(body).filter(({ type }) => type === "field_declaration").map((it) =>
      [field(it, "name")?.text, field(it, "type")] as const
    )
    : body?.childrenForFieldName("type").map((type, index) => [index, type] as const) ?? [];
  const value = joined(
    fields.map(([, type]) => type && valueOf(type, fn)),
    (index) => `${fields[index]?.[0]}: `,
  );
  const isNested = declaration.parent?.id !== root.id || fields.length > 0 && body?.text.includes("#[cfg");
  return value && { text: `${name} { ${value.text} }`, mayBreak: value.mayBreak || isNested };
}

function joined(values: (Value | undefined)[], label = (_index: number): string => ""): Value | undefined {
  if (values.includes(undefined)) return undefined;
  return {
    text: values.map((value, index) => `${label(index)}${value?.text},`).join(" "),
    mayBreak: values.some((value) => value?.mayBreak),
  };
}
