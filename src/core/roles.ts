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
