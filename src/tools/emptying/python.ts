// Python. A generator stays one, since its `yield` is still there.
import { type Dialect, field, insert, partsOf } from "./dialect.ts";

/** Python raises if these return None. */
const RETURNS = new Map(Object.entries({
  __bool__: "False",
  __bytes__: 'b""',
  __float__: "0.0",
  __format__: '""',
  __hash__: "0",
  __index__: "0",
  __int__: "0",
  __iter__: "iter(())",
  __len__: "0",
  __repr__: '""',
  __str__: '""',
}));

export const python: Dialect = {
  functions: ["function_definition", "lambda"],
  empty(fn, body) {
    if (fn.type === "lambda") {
      return { edits: [insert(body.startIndex, "None if True else ("), insert(body.endIndex, ")")] };
    }
    const first = partsOf(body).find(({ firstChild }) => firstChild?.type !== "string");
    // A stub, such as a protocol's method, does nothing as it is.
    if (!first || /^(?:pass|\.\.\.)$/.test(first.text) && !first.nextNamedSibling) return undefined;
    const value = RETURNS.get(field(fn, "name")?.text ?? "");
    const mustYield = partsOf(fn.parent).some(({ type, text }) =>
      type === "decorator" && /contextmanager$/.test(text)
    );
    const exit = mustYield ? "yield; return" : value ? `return ${value}` : "return";
    const indent = /(\r?\n[ \t]*)$/.exec(fn.text.slice(0, first.startIndex - fn.startIndex))?.[1];
    return { edits: [insert(first.startIndex, exit + (indent ?? "; "))] };
  },
};
