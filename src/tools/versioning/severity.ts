// How far a dependency moved, by semver's rules: below 1.0 the first number that is not zero is the breaking one.
import semver from "semver";

export type Severity = "major" | "minor" | "patch" | "unknown";

const NAMED_SOURCE =
  /^((?:npm|jsr):\/?@?[^@]+|(?:https?:\/\/)?[\w.-]+\.\w+\/[^@#]+)[@#](v?\d[^/]*|[\^~<>=*][^/]*)/;

export function severityOf(file: string, from: string, to: string): Severity {
  const [was, now] = [requested(file, from), requested(file, to)];
  if (!was || !now) return "unknown";
  if (was.source !== now.source) return "major";
  const [low, high] = [semver.minVersion(was.range), semver.minVersion(now.range)];
  if (!low || !high || was.range.range === "") return "unknown";
  if (lineOf(low) !== lineOf(high) || admitsNewLine(was.range, now.range)) return "major";
  return low.minor === high.minor ? "patch" : "minor";
}

/** The first version of the run of compatible ones that holds `version`. */
function lineOf({ major, minor, patch }: semver.SemVer): string {
  return major > 0 ? `${major}.0.0` : minor > 0 ? `0.${minor}.0` : `0.0.${patch}`;
}

/** Catches a ceiling that is lifted while the floor stays, as from `^1` to `>=1`. */
function admitsNewLine(was: semver.Range, now: semver.Range): boolean {
  const bounds = [...was.set, ...now.set].flat().filter(({ value }) => value !== "").map((it) => it.semver);
  const lines = bounds.flatMap((bound) => [`^${lineOf(bound)}`, `^${bound.major + 1}.0.0`]);
  const admits = (range: semver.Range, line: string): boolean => {
    const floor = semver.minVersion(range);
    // `intersects` does not place a prerelease on its line.
    return (floor !== null && `^${lineOf(floor)}` === line) || semver.intersects(range, line);
  };
  return lines.some((line) => admits(now, line) && !admits(was, line));
}

function requested(file: string, spec: string): { source: string; range: semver.Range } | undefined {
  const [, source = "", version = spec] = NAMED_SOURCE.exec(spec) ?? [];
  const text = /\.(?:txt|in|toml)$/.test(file) ? asNpmRange(version, file.endsWith("Cargo.toml")) : version;
  return semver.validRange(text) === null ? undefined : { source, range: new semver.Range(text) };
}

/** Python's and Cargo's requirements in npm's notation. */
function asNpmRange(spec: string, isCargo: boolean): string {
  return spec.replace(
    /(===?|~=|!=|[<>]=?|[=^~])?\s*v?(\d+(?:\.(?:\d+|\*))*)[\w.+-]*\s*,?/g,
    (_, operator, digits: string) => {
      const parts = digits.split(".").slice(0, 3);
      const full = parts.includes("*") ? parts.join(".") : [...parts, "0", "0"].slice(0, 3).join(".");
      if (operator === "!=") return "";
      if (operator === "~=") {
        return parts.length > 2 ? `~${full} ` : `>=${full} <${Number(parts[0]) + 1}.0.0 `;
      }
      if (/^(?:==|[<>])/.test(operator ?? "")) return `${operator.replace(/^=+/, "")}${full} `;
      return `${operator ?? (isCargo && !parts.includes("*") ? "^" : "")}${parts.join(".")} `;
    },
  );
}
