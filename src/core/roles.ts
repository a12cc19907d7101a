export const ROLES = [
  "interviewer",
  "researcher",
  "architect",
  "planner",
  "developer",
  "tester",
  "reviewer",
  "security",
] as const;

export type Role = typeof ROLES[number];

/** The provider of a call that the orchestrating agent answers itself. */
export const HOST = "host";
