// Starts a feature from a request. A host that lost the reply sends the same call again, and that resumes.
import { normalizeText, oneLine } from "../../core/text.ts";
import type { StartOptions } from "../../engine/start.ts";
import { type Reply, withRemark } from "./directions.ts";
import { proceed } from "./ticket/view.ts";
import type { Context } from "./tool.ts";

export async function startOrResume(
  context: Context,
  request: string,
  options: StartOptions,
): Promise<Reply> {
  const { harness } = context;
  const id = options.id ?? (await harness.activeFeature())?.id;
  const opened = id === undefined ? undefined : (await harness.knownFacts(id))?.progress.opened;
  const isRepeat = opened?.description === normalizeText(request).trim() &&
    opened.track === (options.track ?? opened.track);
  if (isRepeat) return await proceed(context, await harness.takeUp(options.id));
  if (opened && options.id !== undefined) {
    const purpose = `"${oneLine(opened.description, 200)}", on track ${opened.track}`;
    const reply = await proceed(context, await harness.takeUp(id));
    return withRemark(`Your request was not taken: this thread is for ${purpose}.`, reply);
  }
  const { feature } = await harness.useNew(request, undefined, options);
  return await proceed(context, await harness.takeUp(feature));
}
