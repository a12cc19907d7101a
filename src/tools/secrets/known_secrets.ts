// Secrets that have no telling shape, and are known by value: from the environment and `workspace.copy`.
import { basename, join } from "node:path";
import type { Config } from "../../core/config.ts";
import { addressVariable } from "../../core/notice.ts";
import { listFolder, readText, unlessMissing } from "../../exec/system/files.ts";
import { realPath } from "../../exec/system/paths.ts";
import { withheld } from "../../exec/system/self.ts";

const SECRET_NAME =
  /secret|token|passw(?:or)?d|passphrase|credential|(?:api|access|private)key|(?:^|[_.-])(?:key|pass|pat|auth|dsn)$/i;
/** A name, a separator and a value, as in a line of dotenv, YAML, INI, TOML or JSON. */
const SETTING = /["']?([\w.-]{1,100})["']?[ \t]*[:=][ \t]*(?:"([^"]*)"|'([^']*)'|([^\s{[].*?)(?:\s#|$))/g;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/@]+)@/;
const QUERY_PASSWORD = /[?&]password=([^\s&]+)/;
const RANDOM = /^(?=.*\d)(?=.*[a-z])[\w+/-]{20,}={0,2}$/i;

/** What a service on a developer's machine comes with. */
const DEFAULT_PASSWORD = /^(?:password|postgres|changeme|development|localhost|minioadmin|rabbitmq)$/i;
/** Code is full of lines such as `token = next()`. */
const DEPENDENCIES = /^(?:node_modules|vendor|\.?venv|\.git)$/;

/** A shorter value would also match ordinary words and numbers. */
export const SHORTEST_SECRET = 8;
export const LONGEST_SECRET = 16_384;
/** `workspace.copy` may name a whole folder of dependencies or data. */
const MOST_FILES = 200;
const LARGEST_FILE = 65_536;

/** With no project, those of the environment alone. */
export function knownSecrets(project?: { repository: { root: string }; config: Config }): string[] {
  const inEnvironment = Object.entries({ ...Deno.env.toObject(), ...withheld })
    .flatMap((
      [name, value],
    ) => [
      SECRET_NAME.test(name) ? value : "",
      (URL_PASSWORD.exec(value) ?? QUERY_PASSWORD.exec(value))?.[1] ?? "",
    ]);
  const inFiles = (project?.config.workspace.copy ?? []).flatMap((entry) =>
    filesAt(realPath(join(project?.repository.root ?? "", entry))).take(MOST_FILES).flatMap(secretsInFile)
      .toArray()
  );
  const address = project && addressVariable(project.config);
  const values = [address && Deno.env.get(address) || "", ...inEnvironment, ...inFiles].flatMap((value) =>
    value.split("\n")
  )
    .map((value) => value.trim())
    .filter((value) => value.length >= SHORTEST_SECRET && value.length <= LONGEST_SECRET)
    .filter((value) => !DEFAULT_PASSWORD.test(value));
  return [...new Set(values.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]))];
}

function* filesAt(path: string): Generator<string> {
  if (DEPENDENCIES.test(basename(path))) return;
  if (unlessMissing(() => Deno.lstatSync(path))?.isDirectory) {
    for (const { name } of listFolder(path)) yield* filesAt(join(path, name));
  } else {
    yield path;
  }
}

/** `NODE_ENV=development` is no secret, so a value counts by its name or by looking random. */
function secretsInFile(path: string): string[] {
  const info = unlessMissing(() => Deno.statSync(path));
  if (!info?.isFile || info.size > LARGEST_FILE) return [];
  return (readText(path) ?? "").split(/\r?\n/).flatMap((line) => [
    RANDOM.test(line.trim()) || (SECRET_NAME.test(basename(path)) && /^[^\s=:]+$/.test(line)) ? line : "",
    URL_PASSWORD.exec(line)?.[1] ?? "",
    ...line.matchAll(SETTING).map(([, name = "", double, single, bare]) => {
      const value = double ?? single ?? bare?.trim() ?? "";
      return SECRET_NAME.test(name) || RANDOM.test(value) ? value : "";
    }),
  ]);
}
