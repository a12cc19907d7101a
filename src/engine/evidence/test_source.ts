// Finds a test in its file, by the name that its runner reports.
import type { TestResult } from "../../exec/test_runners/test_runner.ts";

/** Less its suites and its parameters. */
export function leafOf(name: string): string {
  return (name.replace(/\[.*\]$/, "").split(/ > |::|#/).at(-1) ?? name).replace(/^[\w.]+\.(?=\w+$)/, "");
}

/** What is indented under the line that names the test, with its decorators; the whole file if no line does. */
export function bodyOf(text: string, name: string): string {
  const lines = text.split("\n");
  const whole = RegExp.escape(name);
  const naming = new RegExp(`(["'\`])${whole}\\1|\\b(?:def|fn|func|function|void|const) ${whole}\\b`);
  const start = lines.findIndex((line) => naming.test(line));
  if (start < 0) return text.replace(/^.*\b(?:test|it|describe|import|require)\b.*$/gm, "");
  const indent = lines[start]?.search(/\S/) ?? 0;
  // A bracket at the same depth closes its parameters, or the test itself.
  const isOutside = (line: string): boolean =>
    /\S/.test(line) && line.search(/\S/) <= indent && !/^\s*[)\]]/.test(line);
  const above = lines.slice(0, start).findLastIndex((line) =>
    !/\S/.test(line) || isOutside(line) && !/^\s*@/.test(line)
  );
  const decorators = /^\s*@/.test(lines[above + 1] ?? "") ? lines.slice(above + 1, start) : [];
  const rest = lines.slice(start + 1);
  const length = rest.findIndex(isOutside);
  return [...decorators, lines[start]?.replace(naming, ""), ...length < 0 ? rest : rest.slice(0, length)]
    .join("\n").trim();
}

const ASSERTION =
  /assert|expect|should|\b(?:must|verify|check|raise|throw|reject|panic|fail)|snapshot|\.\w*equal|\brequire\.|\bt\b(?!\.(?:Log|Run|test\b)| \*)/i;
const PROSE = /"""[^]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?:# |\/\/).*/g;
const CRASH =
  /^(?![\w.]*Assert)[\w.]*(?:Error|Exception)\b|\b(?:of|from|to) (?:undefined|null)\b|is not (?:a function|iterable)|runtime error/;

/** It failed by tripping over something, and neither it nor a helper in its file looks at any result. */
export function onlyCrashed({ name, message = "" }: TestResult, text: string): boolean {
  const body = bodyOf(text, leafOf(name));
  const helpers = (text.match(/(?<=\b(?:def|fn|func|function|void|const) )\w+/g) ?? [])
    .filter((helper) => new RegExp(`\\b${helper}\\(`).test(body));
  return CRASH.test(message) &&
    ![body, ...helpers.map((helper) => bodyOf(text, helper))].some((it) =>
      ASSERTION.test(it.replace(PROSE, ""))
    );
}
