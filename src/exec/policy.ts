// What one process may do, beside what all of its kind may.
export interface Policy {
  /**
   * A `check` is also a validator or a commit hook. A `custom_agent` is a provider's own command.
   * What is the `user`'s, such as a lifecycle script or a push, runs as they would run it.
   */
  kind: "agent" | "custom_agent" | "setup" | "check" | "user";
  /** The one workspace that the process may see and change. */
  workspace?: string;
  /** Further places for this process alone, even where they lie among the harness's own. */
  writable?: string[];
  /** These are read-only, even inside a place that is writable. */
  readable?: string[];
  hidden?: string[];
  /** What it may reach beside `sandbox.network`. */
  hosts?: string[];
}
