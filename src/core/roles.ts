export const ROLES = [
  "interviewer",
  "researcher",
  "architect",
  "planner",
  "developer",
  "reviewer",
  "security",
] as const;

export type Role = typeof ROLES[number];
