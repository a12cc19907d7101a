// Every key, with those of the screen underneath first.
import type { ReactNode } from "react";
import { KEYS } from "../keys.ts";
import { accent, cell, section, stack, wrap } from "../../../views/text/lines.ts";
import { inside, Pane } from "../pane.tsx";
import type { ScreenProps } from "./layout.tsx";

export function Help({ ui, ...size }: ScreenProps): ReactNode {
  const { width } = inside(size);
  const here = KEYS.filter(({ scopes }) => scopes.includes(ui.overlay?.name ?? ui.main));
  const groups = [...new Set([...here, ...KEYS])].map(({ title, bindings }) => {
    const keyWidth = Math.min(width >> 1, 2 + Math.max(...bindings.map(({ keys }) => keys.join(" ").length)));
    return section(
      title,
      bindings.flatMap(({ keys, help }) => wrap(help, width, [cell(accent(keys.join(" ")), keyWidth)])),
    );
  });
  return <Pane {...size} title="Keys" lines={stack(...groups)} viewport={ui.viewport} />;
}
