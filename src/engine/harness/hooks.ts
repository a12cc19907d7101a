// The door for hooks. They open no project before they have to, since an ordinary tool call needs none.
import { from } from "./lazy.ts";

export { hasFlag, markedBinding, raiseFlag, runningCalls } from "../feature/binding.ts";
export { refused } from "../feature/rulings.ts";
export { uphold } from "../in_place/uphold.ts";
export { ruleOnWrite } from "../in_place/write_gate.ts";

export const { ruleOnCommands } = from(() => import("../in_place/shell_gate.ts"), "ruleOnCommands");
export const { gateStaged } = from(() => import("../in_place/commit_gate.ts"), "gateStaged");
export const { admitDispatch } = from(() => import("../in_place/dispatch.ts"), "admitDispatch");
export const { openActive } = from(() => import("../in_place/active.ts"), "openActive");
export const { amendCall, endCall } = from(() => import("../in_place/calls.ts"), "amendCall", "endCall");
export const { positionOf, describePosition, savePosition } = from(
  () => import("../in_place/position.ts"),
  "positionOf",
  "describePosition",
  "savePosition",
);
