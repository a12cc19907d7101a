// The door for hooks. They open no project before they have to, since an ordinary tool call needs none.
import { lazy } from "./lazy.ts";

export { hasFlag, markedBinding, raiseFlag, runningCalls } from "../feature/binding.ts";
export { refused } from "../feature/rulings.ts";
export { uphold } from "../in_place/uphold.ts";
export { ruleOnWrite } from "../in_place/write_gate.ts";

export const ruleOnCommands = lazy(() => import("../in_place/shell_gate.ts"), "ruleOnCommands");
export const gateStaged = lazy(() => import("../in_place/commit_gate.ts"), "gateStaged");
export const admitDispatch = lazy(() => import("../in_place/dispatch.ts"), "admitDispatch");
export const openActive = lazy(() => import("../in_place/active.ts"), "openActive");
export const amendCall = lazy(() => import("../in_place/calls.ts"), "amendCall");
export const endCall = lazy(() => import("../in_place/calls.ts"), "endCall");
export const positionOf = lazy(() => import("../in_place/position.ts"), "positionOf");
export const notedPosition = lazy(() => import("../in_place/noted_position.ts"), "notedPosition");
export const rememberPosition = lazy(() => import("../in_place/position.ts"), "rememberPosition");
export const savePosition = lazy(() => import("../in_place/position.ts"), "savePosition");
