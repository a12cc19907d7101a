import { HarnessError } from "../../../core/error.ts";
import { oneLine, plural } from "../../../core/text.ts";
import { describeChange } from "../../../core/version.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import { type Harness, openHarness } from "../../../engine/harness/harness.ts";
import type { VersionStatus } from "../../../engine/in_place/version_actions.ts";
import { report, table } from "../../../exec/system/output.ts";
import type { Level } from "../../../tools/versioning/impact.ts";
import { paragraphs } from "../../shared/status_text.ts";
import type { Command, Json } from "../command.ts";

interface Flags extends Json {
  level?: Level;
  who?: string;
}

export function addCommands(program: Command): void {
  const version = program.command("version")
    .description("see and steer a feature's version and dependency changes")
    .example("version status add-order-cancellation");
  const verb = (usage: string, description: string, more = ""): Command =>
    version.command(usage).description(description).json()
      .example(`version ${usage.split(" ")[0]} add-order-cancellation${more}`);

  verb("status [id]", "show the version, the dependency changes and the history")
    .action(async (id, flags: Flags) => report(flags, await look(id), describeAll));

  verb("baseline [id]", "list the dependencies of the base commit").action(async (id, flags: Flags) => {
    const feature = await take(id);
    await feature.baselineDependencies();
    const dependencies = feature.facts().progress.dependencies?.dependencies ?? {};
    report(flags, dependencies, () => table(Object.entries(dependencies)) || "The base has no dependencies");
  });

  verb("deps [id]", "compare the dependencies with the base commit's")
    .action(async (id, flags: Flags) => report(flags, await look(id), describeChanges));

  verb("ack-deps [id]", "approve the major dependency changes, even before they are asked about")
    .option("--who <name>", "who accepts them; by default git's user.name")
    .action(async (id, flags: Flags) => {
      const feature = await take(id);
      const { acknowledged } = await feature.liveVersionStatus();
      const changeset = await feature.currentTree();
      const { approved } = await feature.approve({ subject: "dependencies", changeset, by: flags.who });
      report(
        flags,
        await feature.liveVersionStatus(),
        (status) =>
          acknowledged ? "No major dependency change is waiting" : `${approved}\n${describeChanges(status)}`,
      );
    });

  verb("bump [id]", "set the version and add to the changelog, once", " --level patch")
    .choice("--level <level>", "instead of the plan's VERSION-IMPACT", ["major", "minor", "patch"])
    .action(async (id, flags: Flags) => {
      const feature = await take(id);
      await feature.bumpNow(flags.level);
      report(flags, await feature.recordedVersionStatus(), describeVersion);
    });

  verb("snapshot <id> <milestone>", "record the hashes of its documents in its history", " demoed")
    .action(async (id, milestone: string, flags: Flags) => {
      const feature = await take(id);
      await feature.snapshotNow(oneLine(milestone));
      report(flags, await feature.recordedVersionStatus(), describeHistory);
    });
}

async function look(id: string | undefined): Promise<VersionStatus> {
  const harness = await openHarness();
  const feature = await harness.look(await named(harness, id));
  return feature.exists ? await feature.liveVersionStatus() : await feature.recordedVersionStatus();
}

async function take(id: string | undefined): Promise<FeatureHandle> {
  const harness = await openHarness();
  return await harness.take(await named(harness, id));
}

async function named(harness: Harness, given?: string): Promise<string> {
  const id = given ?? (await harness.activeFeature())?.id;
  if (id) return id;
  throw new HarnessError("usage", "No feature is active here, so name one", {
    hint: "List them with: agent-harness status",
  });
}

function describeAll(status: VersionStatus): string {
  return paragraphs([describeVersion(status), describeChanges(status), describeHistory(status)]);
}

function describeVersion({ previous, code_version, level, skipped }: VersionStatus): string {
  if (code_version) return `Version: ${previous} to ${code_version} (${level})`;
  return skipped ? `Version: left alone, since ${skipped}` : `Version: a ${level} bump follows the last task`;
}

function describeChanges({ feature, changes, acknowledged }: VersionStatus): string {
  if (changes.length === 0) return "No dependency changes";
  return [
    plural(changes.length, "dependency change"),
    table(changes.map((change) => [change.severity, describeChange(change)]), "  "),
    ...acknowledged
      ? []
      : [`A person accepts the major ones with: agent-harness version ack-deps ${feature}`],
  ].join("\n");
}

function describeHistory({ milestones }: VersionStatus): string {
  const rows = milestones.map(({ dev_version, milestone, at }) => [String(dev_version), milestone, at]);
  return rows.length > 0 ? `History\n${table(rows, "  ")}` : "No history yet";
}
