// Starts a feature from a request. A host that lost the reply sends the same call again, and that resumes.
import { isFeatureId } from "../../core/feature_id.ts";
import { normalizeText, oneLine } from "../../core/text.ts";
import { openFeature } from "../../engine/feature/feature.ts";
import { bindingIn } from "../../engine/in_place/active.ts";
import { useNew } from "../../engine/in_place/use.ts";
import type { StartOptions } from "../../engine/start.ts";
import { type Reply, withRemark } from "./directions.ts";
import { takeUp } from "./drive.ts";
import { proceed } from "./ticket/view.ts";
import type { Context } from "./tool.ts";

export async function startOrResume(
  context: Context,
  request: string,
  options: StartOptions,
): Promise<Reply> {
  const { project } = context;
  const id = options.id ?? bindingIn(project)?.feature;
  const known = id !== undefined && isFeatureId(id) ? await openFeature(project, id) : undefined;
  const opened = known?.exists ? known.facts().progress.opened : undefined;
  const isRepeat = opened?.description === normalizeText(request).trim() &&
    opened.track === (options.track ?? opened.track);
  if (isRepeat) return await proceed(context, await takeUp(context, options.id));
  if (opened && options.id !== undefined) {
    const purpose = `"${oneLine(opened.description, 200)}", on track ${opened.track}`;
    const reply = await proceed(context, await takeUp(context, id));
    return withRemark(`Your request was not taken: this thread is for ${purpose}.`, reply);
  }
  const { feature } = await useNew(project, request, undefined, options);
  return await proceed(context, await takeUp(context, feature));
}
