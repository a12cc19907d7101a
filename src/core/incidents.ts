// The failed reviews and escalations in a journal: what dataset items and regression cases are made from.
import type { Entry, EntryOf } from "./events.ts";
import type { Verdict } from "./verdict.ts";

export interface Incident {
  /** Unique within its feature. */
  name: string;
  kind: "review" | "escalation";
  /** The index of its entry. */
  line: number;
  at: string;
  task?: string;
  /** For an escalation that no failed attempt caused, the reason for which the feature parked. */
  failure_class: string;
  /** The verdict that failed, or the last one before the escalation. */
  verdict?: Verdict;
  /** Set if that verdict was the security review's. */
  role?: "security";
  park?: EntryOf<"parked">["park"];
  /** The task's attempts so far, later ones included. */
  attempts: number;
  resolution: Resolution;
}

/** `fixed` took no person. `answered` and `requeued` say how a person moved it on. */
export type Resolution = "open" | "fixed" | "answered" | "requeued" | "abandoned";

export function incidentsOf(entries: readonly Entry[]): Incident[] {
  const incidents: Incident[] = [];
  const latest = new Map<string, EntryOf<"judged">>();
  let escalations = 0;
  const resolve = (resolution: Resolution, applies: (incident: Incident) => boolean): void => {
    for (const it of incidents) if (it.resolution === "open" && applies(it)) it.resolution = resolution;
  };
  for (const [line, entry] of entries.entries()) {
    const common = { line, at: entry.at, attempts: 0, resolution: "open" } as const;
    if (entry.type === "judged") {
      const { task, attempt, source, verdict } = entry;
      latest.set(task, entry);
      if (verdict.status === "pass") {
        // What the security review found is settled only by another.
        resolve(
          "fixed",
          (incident) => incident.task === task && (!incident.role || incident.role === source),
        );
      } else if (source === "review" || source === "security") {
        const [name, failure_class] = [`${task}.${attempt}`, verdict.failure_class ?? "mechanical"];
        incidents.push({ ...common, name, kind: "review", task, failure_class, verdict, ...roleOf(entry) });
      }
    } else if (entry.type === "parked" && entry.park.terminal === "escalated") {
      const { park } = entry;
      const cause = causeOf(park.reasons[0] ?? "", latest);
      incidents.push({ ...common, name: `escalation-${++escalations}`, kind: "escalation", park, ...cause });
    } else if (entry.type === "resumed") {
      const escalation = incidents.findLast(({ park, resolution }) => park && resolution === "open");
      resolve(
        entry.answered ? "answered" : "requeued",
        (incident) =>
          incident === escalation || incident.task !== undefined && incident.task === escalation?.task,
      );
    } else if (entry.type === "committed" || entry.type === "completed" || entry.type === "abandoned") {
      resolve(entry.type === "abandoned" ? "abandoned" : "fixed", () => true);
    }
  }
  return incidents.map((incident) => ({
    ...incident,
    attempts: latest.get(incident.task ?? "")?.attempt ?? 0,
  }));
}

/** A reason is a signal, followed by the task if the signal is a task's own. */
function causeOf(
  reason: string,
  latest: Map<string, EntryOf<"judged">>,
): Pick<Incident, "task" | "failure_class" | "verdict" | "role"> {
  const [signal = "", subject = ""] = reason.split(":");
  const failures = [...latest.values()].filter(({ verdict }) => verdict.status === "fail");
  const failure = signal === "footprint_violations"
    ? failures.findLast(({ source }) => source === "footprint")
    : failures.find(({ task }) => task === subject);
  if (!failure) return { failure_class: signal };
  return {
    task: failure.task,
    failure_class: failure.verdict.failure_class ?? signal,
    verdict: failure.verdict,
    ...roleOf(failure),
  };
}

function roleOf({ source }: EntryOf<"judged">): Pick<Incident, "role"> {
  return source === "security" ? { role: source } : {};
}
