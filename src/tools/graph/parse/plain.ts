// Finds definitions line by line, for the languages that have no grammar here.
import { oneLine } from "../../../core/text.ts";
import type { Definition, DefinitionKind } from "../outline.ts";

const MODIFIERS = "(?:(?:public|private|protected|internal|static|final|abstract|sealed|open|override|data|" +
  "export|default|async|suspend|local|partial|inline|pub|case|typedef|create|or replace)\\s+)*";

const PATTERNS: [DefinitionKind, RegExp][] = [
  ["function", afterKeyword("def|defp|defn|defmacro|fn|fun|func|function|proc|procedure|sub|rpc")],
  ["class", afterKeyword("class|contract|object|record|service")],
  ["interface", afterKeyword("interface|protocol|trait")],
  ["type", afterKeyword("enum(?: class)?|message|struct|table(?: if not exists)?|type|union|view")],
  ["module", afterKeyword("defmodule|module|namespace")],
  // A shell function, then a C-like one: at least one word of type before the name, and no semicolon after.
  ["function", /^([\w-]+)\s*\(\)\s*\{/],
  [
    "function",
    /^\s*(?!(?:return|else|new|throw|await|if|echo|end)\b)(?:\w[\w:<>,[\]?]*[\s*&]+)+([\w:~]+)\([^;]*[),{]\s*$/,
  ],
];

const LONGEST_LINE = 300;

function afterKeyword(keywords: string): RegExp {
  return new RegExp(
    `^\\s*\\(?${MODIFIERS}(?:${keywords})\\s+(?:self\\.)?([\\p{L}_][\\p{L}\\p{N}_.]*)(?!.*;\\s*$)`,
    "iu",
  );
}

export function scanDefinitions(source: string): Definition[] {
  return source.split("\n").flatMap((text, index) => {
    if (text.length > LONGEST_LINE) return [];
    for (const [kind, pattern] of PATTERNS) {
      const name = pattern.exec(text)?.[1];
      if (name === undefined) continue;
      const signature = oneLine(text).replace(/\s*[{(]$/, "");
      return [{ name, kind, line: index + 1, endLine: index + 1, signature, calls: [] }];
    }
    return [];
  });
}
