// Delivers a notice to `notify.url` and to the desktop, beside the work and never in its way.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../core/config.ts";
import { messageOf } from "../../core/error.ts";
import {
  addressVariable,
  defused,
  escapeMarkup,
  type Notice,
  postOf,
  prose,
  titleOf,
} from "../../core/notice.ts";
import { runErrand } from "../../exec/system/errands.ts";
import * as output from "../../exec/system/output.ts";
import { knownSecrets } from "../../tools/secrets/known_secrets.ts";
import { redactDeep } from "../../tools/secrets/redact.ts";
import type { Project } from "../feature/project.ts";

const PATIENCE_MS = 5000;
/** When each last kept silent. What was waiting then is dropped, so that a row of notices to a dead address takes no longer than one. */
const gaveUpAt = { url: 0, desktop: 0 };

export function sendNotice(project: Project, notice: Notice): void {
  const { config, config: { notify } } = project;
  if (!notify.url && !notify.desktop) return;
  const givenAt = performance.now();
  const warn = (error: unknown): void =>
    output.warn(`The notice "${notice.event}" was not sent: ${messageOf(error)}`);
  runErrand(() =>
    redactDeep(notice, knownSecrets(project)).then(defused).then(async (safe) => {
      await Promise.all([
        notify.url && post(config, safe, givenAt).catch(warn),
        notify.desktop && patiently("desktop", givenAt, (signal) => showOnDesktop(safe, signal)).catch(warn),
      ]);
    }).catch(warn)
  );
}

async function patiently<T>(
  way: keyof typeof gaveUpAt,
  givenAt: number,
  deliver: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (givenAt < gaveUpAt[way]) throw new Error(`The one before it got no answer. Check notify.${way}`);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  return await deliver(signal).catch((error: unknown) => {
    if (signal.aborted) gaveUpAt[way] = performance.now();
    throw error;
  });
}

/** An error never quotes the address, whose path is a password. */
async function post(config: Config, notice: Notice, givenAt: number): Promise<void> {
  const { url, contentType, body } = postOf(notice, addressOf(config), config.notify.format);
  const send = async (signal: AbortSignal): Promise<Response> => {
    const headers = { "content-type": contentType };
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal })
      .catch(() => Promise.reject(new Error(`${url.host} did not answer. Check notify.url`)));
    await response.body?.cancel();
    return response;
  };
  const attempt = (): Promise<Response> => patiently("url", givenAt, send);
  let response = await attempt();
  // After any other failure the notice may have arrived, and is not sent twice.
  const pause = 1000 * (Number(response.headers.get("retry-after")) || 1);
  if (response.status === 429 && pause < PATIENCE_MS) response = await sleep(pause).then(attempt);
  if (!response.ok) throw new Error(`${url.host} answered ${response.status}. Check notify.url`);
}

function addressOf(config: Config): URL {
  const variable = addressVariable(config);
  const url = URL.parse((variable ? Deno.env.get(variable) : config.notify.url)?.trim() ?? "");
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Error(`${variable ? `$${variable}` : "notify.url"} holds no http:// or https:// address`);
}

async function showOnDesktop(notice: Notice, signal: AbortSignal): Promise<void> {
  const script = [
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
  ];
  const [program, args] = Deno.build.os === "darwin"
    ? ["osascript", [...script.flatMap((line) => ["-e", line]), titleOf(notice), prose(notice)]]
    // It reads its last argument as markup, with C's escapes.
    : ["notify-send", ["--", titleOf(notice), escapeMarkup(prose(notice)).replaceAll("\\", "\\\\")]];
  const { success, code } = await new Deno.Command(program, { args, signal, stdout: "null", stderr: "null" })
    .output();
  if (!success) throw new Error(`${program} exited ${code}. Check notify.desktop`);
}
