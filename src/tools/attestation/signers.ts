// The keys that a project accepts, in git's allowed-signers format.
import { normalizeText } from "../../core/text.ts";

export const SIGNERS_FILE = ".harness/signers";

const NAMESPACE = "agent-harness";
const LINE = /^(?!#)("[^"]*"|\S+)\s+(?:(\S+)\s+)?(ssh-ed25519)\s+(\S+)/;

/** Whom the file gives this key to, for a signature made at the time `at`. */
export function signerOf(text: string, key: string, at: string): string | undefined {
  const time = at.replace(/\D/g, "").slice(0, 14);
  for (const line of normalizeText(text).split("\n")) {
    const [, name = "", options = "", type, bytes] = LINE.exec(line.trim()) ?? [];
    const option = (key: string): string | undefined =>
      new RegExp(`${key}="?([^"]*)`, "i").exec(options)?.[1];
    const bound = (key: string): string | undefined => option(key)?.match(/^\d+/)?.[0].padEnd(14, "0");
    const isAllowed = !/cert-authority/i.test(options) &&
      (option("namespaces") ?? "*").split(",").some((each) => each === "*" || each === NAMESPACE) &&
      time >= (bound("valid-after") ?? time) && time <= (bound("valid-before") ?? time);
    if (`${type} ${bytes}` === key && isAllowed) return name.replaceAll('"', "");
  }
  return undefined;
}
