// The one way to make text fit for a commit: no secret, and no name or path of the machine's user.
import { basename, dirname } from "node:path";
import type { Config } from "../../core/config.ts";
import { ROLES } from "../../core/roles.ts";
import { cacheFolder, workspaceRoot } from "../../exec/places.ts";
import { askGit } from "../../exec/git/git.ts";
import { authorName } from "../../exec/git/author.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { realPath } from "../../exec/system/paths.ts";
import { homeFolder } from "../../exec/system/platform.ts";
import { knownSecrets } from "./known_secrets.ts";
import { mapTexts, redactDeep } from "./redact.ts";

interface Place {
  repository: Repository;
  config: Config;
}

/** They say nothing of a person, and are ordinary words. */
const GENERIC_ACCOUNT = /^(?:.{0,3}|root|user|admin|guest|test|tester|developer|runner|build|node|ubuntu)$/i;

/**
 * A copy of a text, or of a JSON value, that may be committed. A password or an account name can be an ordinary
 * word, so one stays if the repository has it already or it is part of `names`, which readers match on.
 */
export async function fitToCommit<T>(place: Place, value: T, names: readonly string[] = []): Promise<T> {
  const { root } = place.repository;
  const whole = JSON.stringify(value);
  const isOrdinary = async (word: string): Promise<boolean> =>
    /^[a-z_-]+$/i.test(word) && whole.includes(word) && (
      names.some((name) => name.includes(word)) ||
      await askGit(root, ["grep", "-qwIF", "-f", "-", "HEAD", "--"], { input: word }) !== undefined
    );
  const secrets: string[] = [];
  for (const secret of knownSecrets(place)) if (!await isOrdinary(secret)) secrets.push(secret);
  const paths = localPaths(place);
  let fit = await mapTexts(
    await redactDeep(value, secrets),
    (text) => paths.reduce((text, [path, standIn]) => text.replace(path, standIn), text),
  );

  for (const account of accountNames().filter((name) => whole.includes(name))) {
    const [name, author] = [RegExp.escape(account), authorName(root)];
    const stays = GENERIC_ACCOUNT.test(account) || author.includes(account) || await isOrdinary(account);
    // Stored journals and runs' logs may give the account's name as who decided.
    const decider = new RegExp(`^${name}(?=$| via )`);
    const loggedDecider = new RegExp(`(?<="(?:\\w+_)?by": ?")${name}(?="| via )`, "g");
    const word = new RegExp(`(?:(?<![a-zA-Z\\d])|(?<=\\\\[nt]))${name}(?![a-zA-Z\\d])`, "g");
    fit = await mapTexts(fit, (text, key) => {
      // A proof is by a role, whose name an account may share.
      if (key === "by") {
        return ROLES.some((role) => role === text) ? text : text.replace(decider, () => author);
      }
      const signed = text.replace(loggedDecider, () => JSON.stringify(author).slice(1, -1));
      return stays ? signed : signed.replace(word, "USER");
    });
  }
  return fit;
}

function accountNames(): string[] {
  return [...new Set(["USER", "USERNAME", "LOGNAME"].flatMap((name) => Deno.env.get(name) || []))];
}

/** The innermost first. A command that names the checkout or the home folder still runs with its stand-in. */
function localPaths({ repository: { root, commonDir }, config }: Place): [RegExp, string][] {
  const workspaces = [workspaceRoot(root, config), cacheFolder()];
  const toWorkspace = `(?:/[^\\s/]+){1,4}?/${RegExp.escape(basename(root))}`;
  const checkouts = [root, ...basename(commonDir) === ".git" ? [dirname(commonDir)] : []];
  const patterns = (folders: (string | undefined)[], standIn: string, rest = ""): [RegExp, string][] =>
    [...new Set(folders.flatMap((folder) => folder ? [realPath(folder), folder.replace(/\/$/, "")] : []))]
      .filter((folder) => folder.length > 1).map((folder) => [
        // A colour code or an escape in JSON may come just before it.
        new RegExp(
          `(?<=^|[^\\w.~-]|\\\\[nt]|\\[[\\d;]*m)${RegExp.escape(folder)}${rest}(?![\\w-]|\\.\\w)`,
          "g",
        ),
        standIn,
      ]);
  return [
    ...patterns(workspaces, ".", toWorkspace),
    ...patterns(workspaces.slice(0, 1), "WORKSPACES"),
    // One such as /app tells nothing, and may well be a route too.
    ...patterns(checkouts.filter((folder) => dirname(folder) !== "/"), "."),
    ...patterns([homeFolder()], "~"),
  ];
}
