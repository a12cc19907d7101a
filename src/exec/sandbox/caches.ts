// Where tools keep what they download and build. Their programs and settings lie outside these folders.
import { dirname, isAbsolute, join } from "node:path";
import { exists, listFolder } from "../system/files.ts";
import { isWithin } from "../system/paths.ts";
import { cacheFolder, expandHome } from "../places.ts";

export type Environment = Record<string, string | undefined>;

const CACHE_VARIABLES = `npm_config_cache NPM_CONFIG_CACHE npm_config_store_dir pnpm_config_store_dir
  YARN_CACHE_FOLDER YARN_GLOBAL_FOLDER COREPACK_HOME BUN_INSTALL_CACHE_DIR DENO_DIR PLAYWRIGHT_BROWSERS_PATH
  SCCACHE_DIR CCACHE_DIR GOCACHE GOMODCACHE GOTMPDIR PIP_CACHE_DIR UV_CACHE_DIR POETRY_CACHE_DIR
  PRE_COMMIT_HOME NUGET_PACKAGES GEM_SPEC_CACHE BUNDLE_USER_CACHE COMPOSER_CACHE_DIR PUB_CACHE`.split(/\s+/);

export function temporaryFolders(env: Environment): string[] {
  // On macOS, the system's own caches lie beside TMPDIR.
  const system = Deno.build.os === "darwin" ? ["/var/folders"] : [];
  return [env.TMPDIR ?? "", "/tmp", "/var/tmp", ...system].filter((path) => isAbsolute(path));
}

/** `common` are those that a tool makes on first use. `present` are the rarer ones that this user has. */
export function toolCaches(env: Environment): { common: string[]; present: string[] } {
  const inside = (home: string, names: string) => names.split(" ").map((name) => join(home, name));
  const folder = (variable: string, fallback: string) => expandHome(env[variable] || fallback);
  const isMac = Deno.build.os === "darwin";
  const data = folder("XDG_DATA_HOME", "~/.local/share");
  const cargo = folder("CARGO_HOME", "~/.cargo");
  const pnpm = folder("PNPM_HOME", isMac ? expandHome("~/Library/pnpm") : join(data, "pnpm"));
  const common = [
    ...CACHE_VARIABLES.map((name) => env[name] ?? ""),
    folder("XDG_CACHE_HOME", "~/.cache"),
    ...inside(expandHome("~"), ".npm .yarn/berry .m2/repository .m2/wrapper .nuget/packages"),
    ...inside(cargo, "registry git"),
    join(pnpm, "store"),
    join(folder("BUN_INSTALL", "~/.bun"), "install/cache"),
    join(folder("GOPATH", "~/go").split(":")[0] ?? "", "pkg"),
    ...gradleHome(env),
  ];
  const rare = [
    ...inside(
      expandHome("~"),
      ".cache Library/Caches .ivy2 .sbt/boot .konan .pub-cache/hosted .hex/packages",
    ),
    ...inside(expandHome("~"), ".bundle/cache .gem/specs .composer/cache .ccache .pnpm-store .node-gyp"),
    ...inside(cargo, ".package-cache .package-cache-mutate .global-cache"),
    ...inside(pnpm, ".tools package-manager-store"),
    ...inside(data, "NuGet gem/specs"),
    // Each new .NET SDK notes its first use there. Where the SDK itself lies there, it is a folder of programs.
    ...exists(expandHome("~/.dotnet/dotnet")) ? [] : [expandHome("~/.dotnet")],
  ];
  return { common: common.filter((path) => isAbsolute(path)), present: rare.filter(exists) };
}

/** For a sandbox that cannot leave out a folder inside one: the caches that are there, less all that is protected. */
export function othersCaches(env: Environment): string[] {
  const { common, present } = toolCaches(env);
  const sealed = [cacheFolder(), ...toolSettings(env)];
  const open = (path: string): string[] =>
    sealed.some((it) => isWithin(it, path))
      ? listFolder(path).filter(({ isDirectory }) => isDirectory).map(({ name }) => join(path, name))
        .filter((it) => !sealed.includes(it)).flatMap(open)
      : [path];
  return [...new Set([...common, ...present].filter(exists).flatMap(open))];
}

/** What lies inside a cache, and is run or obeyed by the user's own builds. */
export function toolSettings(env: Environment): string[] {
  const ofGradle = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"];
  return [
    ...gradleHome(env).flatMap((home) => ofGradle.map((name) => join(home, name))),
    ...exists(expandHome("~/.dotnet")) ? [expandHome("~/.dotnet/tools")] : [],
  ];
}

/** .NET and Gradle keep settings beside their caches. A user who has none yet gets a folder that their own builds never read. */
export function toolVariables(env: Environment): Environment {
  const aside = (name: string): string => join(dirname(cacheFolder()), name);
  const isNew = !env.DOTNET_CLI_HOME && !exists(expandHome("~/.nuget/NuGet"));
  return {
    ...isNew && { DOTNET_CLI_HOME: aside("dotnet-home") },
    ...gradleHome(env).length === 0 && { GRADLE_USER_HOME: aside("gradle-home") },
  };
}

function gradleHome(env: Environment): string[] {
  return env.GRADLE_USER_HOME ? [expandHome(env.GRADLE_USER_HOME)] : [expandHome("~/.gradle")].filter(exists);
}
