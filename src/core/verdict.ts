// What a review means, whatever the reviewer's own summary of it says.
import { z } from "zod";

const findingSchema = z.object({
  id: z.string(),
  severity: z.enum(["error", "warn"]),
  file: z.string().nullable(),
  detail: z.string(),
});

export const verdictSchema = z.object({
  status: z.enum(["pass", "fail"]),
  failure_class: z.string().nullable(),
  repeat_finding: z.boolean(),
  findings: z.array(findingSchema),
  /** On a test that fails: whose `fault` that is, or the `criterion` that changes what it expects. */
  rulings: z.array(z.object({
    test: z.string(),
    fault: z.enum(["code", "test"]).optional(),
    criterion: z.string().optional(),
    reason: z.string().optional(),
  })).optional(),
  /** For the commit. */
  subject: z.string().optional(),
});

export type Finding = z.infer<typeof findingSchema>;
export type Verdict = z.infer<typeof verdictSchema>;

export const PASS: Verdict = { status: "pass", failure_class: null, repeat_finding: false, findings: [] };

/** Another attempt would only be another guess at these, so they always go to a person. */
export function neverRetries(failureClass: string | null): boolean {
  return failureClass === "ambiguity" || failureClass === "security";
}

export function errorsOf({ findings }: Verdict): Finding[] {
  return findings.filter((finding) => finding.severity === "error");
}

/** The findings decide: an error fails a "pass", and minor points alone do not fail the work. */
export function settle(
  given: Verdict,
  earlier: readonly Verdict[],
  dismissed: readonly Finding[] = [],
): Verdict {
  const claimed = { ...given, findings: given.findings.filter((finding) => !isAmong(dismissed, finding)) };
  const errors = errorsOf(claimed);
  const needsPerson = claimed.status === "fail" && claimed.findings.length > 0 &&
    neverRetries(claimed.failure_class);
  if (errors.length === 0 && !needsPerson) return { ...claimed, ...PASS, findings: claimed.findings };
  const seen = new Set(earlier.flatMap(errorsOf).map(identity));
  return {
    ...claimed,
    status: "fail",
    failure_class: claimed.failure_class ?? "mechanical",
    repeat_finding: (claimed.repeat_finding && earlier.length > 0) ||
      errors.some((e) => seen.has(identity(e))),
  };
}

/** A failure that the harness found by itself. */
export function failure(failureClass: string, errors: { file?: string; detail: string }[]): Verdict {
  const findings = errors.map(({ file, detail }, index): Finding => (
    { id: `F${index + 1}`, severity: "error", file: file ?? null, detail }
  ));
  return { status: "fail", failure_class: failureClass, repeat_finding: false, findings };
}

export function describeFinding({ file, detail, id }: Finding): string {
  return `${file ? `${file}: ` : ""}${detail || id}`;
}

/** Its first words are enough, since a finding that is made again seldom ends alike. */
export function isAmong(
  findings: readonly Finding[],
  finding: Pick<Finding, "detail"> & { file?: string | null },
): boolean {
  const opening = (each: Finding): string => identity({ ...each, detail: each.detail.slice(0, 80) });
  return findings.some((each) =>
    opening(each) === opening({ ...each, detail: finding.detail, file: finding.file ?? null })
  );
}

function identity({ file, detail, id }: Finding): string {
  const words = (detail || id).toLowerCase().replace(/\s+/g, " ").replace(/(?<![. ])[. ]+$/, "").trim();
  return `${file?.replace(/^\.\/|:\d+(?:[:-]\d+)?$/g, "") ?? ""}\n${words}`;
}
