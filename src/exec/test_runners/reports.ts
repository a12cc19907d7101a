// Reads the kinds of report that several runners share. One that a crash cut short is no report.
import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import { join, relative, resolve } from "node:path";
import { z } from "zod";
import { printable } from "../../core/text.ts";
import { listFolder, readText, unlessMissing } from "../system/files.ts";
import { valuesOf } from "./arguments.ts";
import type { Invocation, TestResult } from "./test_runner.ts";
import { moduleFinder } from "./tree.ts";

export interface JunitCase extends TestResult {
  attributes: Record<string, string>;
  /** The text of its failure, and what it printed. */
  details: string;
}

export function readJunit(path: string): JunitCase[] | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const elements = (node: { children: unknown[] }): XmlElement[] =>
    node.children.filter((child) => child instanceof XmlElement);
  const cases = (element: XmlElement): JunitCase[] => {
    if (element.name !== "testcase") return elements(element).flatMap(cases);
    const { attributes } = element;
    const failure = elements(element).find(({ name }) => name === "failure" || name === "error");
    const skip = elements(element).find(({ name }) => name === "skipped");
    const status = failure ? "failed" : skip ? "skipped" : "passed";
    const message = (failure ?? skip)?.attributes.message ?? failure?.attributes.type;
    return [{ name: attributes.name ?? "", status, message, attributes, details: element.text }];
  };
  try {
    // Runners copy colours and control characters from a test's output, which XML forbids.
    return elements(parseXml(printable(text).replace(/&#(?:x0*1?[\da-f]|[12]?\d|3[01]);/gi, "&#10;")))
      .flatMap(
        cases,
      );
  } catch (error) {
    if (error instanceof XmlError) return undefined;
    throw error;
  }
}

export function parseJson<T>(text: string | undefined, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text ?? "")).data;
  } catch {
    return undefined;
  }
}

const results = z.array(z.object({
  name: z.string(),
  file: z.string().optional(),
  status: z.enum(["passed", "failed", "skipped", "broken"]),
  message: z.string().optional(),
}));

/** What our own reporters write, for runners whose built-in reports lack a test's file. */
export function readResults(path: string): TestResult[] | undefined {
  return parseJson(readText(path), results);
}

const jestReport = z.object({
  testResults: z.array(z.object({
    name: z.string(),
    status: z.string(),
    message: z.string().optional(),
    assertionResults: z.array(z.object({
      ancestorTitles: z.array(z.string()),
      title: z.string(),
      status: z.string(),
      failureMessages: z.array(z.string()).nullish(),
    })),
  })),
});

/** Jest's JSON, which Vitest also writes. */
export function readJestJson(path: string, dir: string): TestResult[] | undefined {
  return parseJson(readText(path), jestReport)?.testResults.flatMap((suite) => {
    const file = relative(dir, suite.name);
    const tests = suite.assertionResults.map((
      { ancestorTitles, title, status, failureMessages },
    ): TestResult => ({
      name: [...ancestorTitles.filter(Boolean), title].join(" > "),
      file,
      status: status === "passed" || status === "failed" ? status : "skipped",
      message: failureMessages?.[0],
    }));
    const isEmpty = /must contain at least one test|No test (?:suite )?found in/.test(suite.message ?? "");
    const isBroken = suite.status === "failed" && !isEmpty &&
      !tests.some(({ status }) => status === "failed");
    return isBroken ? [...tests, { name: file, file, status: "broken", message: suite.message }] : tests;
  });
}

/** Where the report will be: where the check already asks for one, or else with an option to add. */
export function reportOption(call: Invocation, names: string): { path: string; add: string[] } {
  const own = valuesOf(call.args, names).at(-1);
  const path = own ? resolve(call.dir, call.cwd, own) : call.scratch("report");
  return { path, add: own ? [] : [`${names.replace(/ .*/, "")}=${path}`] };
}

export const JVM = /\.(?:java|kt|groovy|scala)$/;

/** Maven and Gradle report inside the checkout, so this is called before the run, to tell new files from old. */
export function watchJvmReports(
  { dir, tree }: Invocation,
  folders: () => { module: string; folder: string }[],
): () => TestResult[] | undefined {
  const list = () =>
    folders().flatMap(({ module, folder }) =>
      listFolder(join(dir, folder)).filter(({ name }) => /^TEST-.*\.xml$/.test(name)).map(({ name }) => {
        const path = join(dir, folder, name);
        return {
          module,
          path,
          version: `${path} ${unlessMissing(() => Deno.statSync(path))?.mtime?.getTime()}`,
        };
      })
    );
  const old = new Set(list().map(({ version }) => version));
  return () => {
    const written = list().filter(({ version }) => !old.has(version));
    if (written.length === 0) return undefined;
    return [...Map.groupBy(written, ({ module }) => module)].flatMap(([module, reports]) => {
      const find = moduleFinder(tree, module, JVM);
      return reports.flatMap(({ path }) => readJunit(path) ?? []).map(
        ({ name, status, message, attributes }) => {
          const { file, rest } = find(attributes.classname ?? "");
          return { name: [...rest, name.replace(/\(\)$/, "")].join(" > "), file, status, message };
        },
      );
    });
  };
}
