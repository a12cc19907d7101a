// The other fronts, as the commands that open them see them. src/main.ts supplies them.
import type { Harness } from "../../engine/harness/harness.ts";
import type { ProgressView, UiEnding, UiOpening } from "../shared/screens.ts";

export interface Fronts {
  serveMcp(): Promise<void>;
  serveGitHub(harness: Harness, onNotice: (message: string) => void): Promise<AsyncDisposable>;
  showUi(harness: Harness, opening: UiOpening): Promise<UiEnding>;
  playDemo(harness: Harness, signal: AbortSignal): Promise<void>;
  showLiveView(harness: Harness): Promise<ProgressView>;
}
