// Every test runner whose results can be read.
import { cargo } from "./cargo.ts";
import { ctest } from "./ctest.ts";
import { deno } from "./deno.ts";
import { go } from "./go.ts";
import { gradle } from "./gradle.ts";
import { jest } from "./jest.ts";
import { maven } from "./maven.ts";
import { mocha } from "./mocha.ts";
import { node } from "./node.ts";
import { pytest } from "./pytest.ts";
import type { TestRunner } from "./test_runner.ts";
import { unittest } from "./unittest.ts";
import { vitest } from "./vitest.ts";

export const RUNNERS: TestRunner[] = [
  node,
  jest,
  vitest,
  mocha,
  deno,
  pytest,
  unittest,
  go,
  cargo,
  maven,
  gradle,
  ctest,
];
