import semver from "semver";
import { HarnessError } from "../../core/error.ts";
import { VERSION } from "../../exec/system/self.ts";

/** A bare version is a floor. Anything else is a range, whose parts may be joined by commas. */
export function satisfies(requirement: string, version: string = VERSION): boolean {
  const text = requirement.trim();
  const isBare = /^v?\d+(?:\.\d+){0,2}(?:[-+][\w.+-]+)?$/.test(text);
  const range = isBare ? `>=${text}` : text.replaceAll(",", " ").trim();
  if (range === "" || semver.validRange(range) === null) {
    throw new HarnessError("usage", `Cannot read "${requirement}" as a version requirement`, {
      hint: 'Give a floor such as 0.2, or a range such as "^0.2" or ">=0.2, <0.4"',
    });
  }
  return semver.satisfies(version, range, { includePrerelease: true });
}

/** Whether `version` is a later release than this program. What is no version is not. */
export function isAhead(version: string): boolean {
  return semver.valid(version) !== null && semver.gt(version, VERSION);
}
