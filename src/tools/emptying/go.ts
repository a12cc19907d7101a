// Go. Once results have names, a bare `return` gives each its zero value, whatever its type.
import { type Dialect, field, insert, partsOf } from "./dialect.ts";

export const go: Dialect = {
  functions: ["function_declaration", "method_declaration", "func_literal"],
  empty(fn, body) {
    const result = field(fn, "result");
    const names = !result
      ? []
      : result.type === "parameter_list"
      ? partsOf(result).filter((part) => !field(part, "name")).map((part) => insert(part.startIndex, "_ "))
      : [insert(result.startIndex, "(_ "), insert(result.endIndex, ")")];
    return { edits: [...names, insert(body.startIndex + 1, " if true { return };")] };
  },
};
