export interface GuardFinding {
  file: string;
  kind: "deleted" | "skipped" | "focused" | "script" | "config";
  /** The test, with the suites around it as in `cart > adds`, or the setting. */
  subject: string;
  detail: string;
}
