// Rules as a profile for sandbox-exec, for macOS. In a profile, the last line that matches wins.
import { type Access, foldersToPin, type Rule } from "./rules.ts";

const LINES: Record<Access, string[]> = {
  write: ["allow file-read-data file-write*"],
  read: ["allow file-read-data", "deny file-write*"],
  // Names can still be looked up, or no path to the workspace would resolve.
  none: ["deny file-read-data file-write*"],
};

const LOCAL_ONLY = [
  "(deny network-outbound)",
  '(allow network-outbound (remote ip "localhost:*") (remote unix-socket))',
];

/** Paths go in as parameters, so that none is read as part of the profile. */
export function seatbeltArguments(rules: Rule[], { isCutOff = false } = {}): string[] {
  const pins = foldersToPin(rules);
  const paths = [...rules.map(({ path }) => path), ...pins];
  const profile = [
    "(version 1)",
    "(allow default)",
    ...rules.flatMap(({ access }, index) =>
      LINES[access].map((line) => `(${line} (subpath (param "P${index}")))`)
    ),
    ...pins.map((_, index) => `(deny file-write-unlink (literal (param "P${rules.length + index}")))`),
    '(allow file-write* (subpath "/dev"))',
    ...isCutOff ? LOCAL_ONLY : [],
  ];
  return [...paths.flatMap((path, index) => ["-D", `P${index}=${path}`]), "-p", profile.join("\n"), "--"];
}
