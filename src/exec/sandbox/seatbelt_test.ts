import assert from "node:assert/strict";
import { seatbeltArguments } from "./seatbelt.ts";

const RULES = [
  { path: "/", access: "read" },
  { path: "/tmp", access: "write" },
  { path: '/tmp/a/"shop")', access: "none" },
];

Deno.test("seatbeltArguments() puts inner rules last, pins what is above them, and keeps paths out of the profile", () => {
  const args = seatbeltArguments(RULES);
  const parameters = ["P0=/", "P1=/tmp", 'P2=/tmp/a/"shop")', "P3=/tmp", "P4=/tmp/a"];
  assert.deepEqual(args.slice(0, -3), parameters.flatMap((parameter) => ["-D", parameter]));
  assert.deepEqual(args.at(-2).split("\n"), [
    "(version 1)",
    "(allow default)",
    '(allow file-read-data (subpath (param "P0")))',
    '(deny file-write* (subpath (param "P0")))',
    '(allow file-read-data file-write* (subpath (param "P1")))',
    '(deny file-read-data file-write* (subpath (param "P2")))',
    '(deny file-write-unlink (literal (param "P3")))',
    '(deny file-write-unlink (literal (param "P4")))',
    '(allow file-write* (subpath "/dev"))',
  ]);
});

Deno.test("seatbeltArguments() leaves only localhost to a process that is cut off", () => {
  const profile = seatbeltArguments(RULES, { isCutOff: true }).at(-2);
  assert.match(profile, /\(deny network-outbound\)\n\(allow network-outbound \(remote ip "localhost:\*"\)/);
});
