// Makes a page and an action from a seed.

import { seeded } from "../support/random.js";
import { BEHAVIOURS, BOUNDARIES, CONTROLS, WRAPPERS } from "./parts.js";

export const WORD = "Harvest";
export const TYPED = "kale";

/** How `bsk` does each action. */
export const COMMANDS = {
  click: ["click"],
  "double click": ["click", "--count", "2"],
  check: ["check"],
  fill: ["fill", "--value", TYPED],
  type: ["type", "--value", TYPED],
  select: ["select", "--value", "Two"],
};

export function makeCase(seed) {
  const random = seeded(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const control = pick(CONTROLS);
  const action = pick(control.actions);
  const behaviour = random() < 0.5 ? pick(BEHAVIOURS.filter((it) => it.actions.includes(action))) : {};
  // Most wrappers hide their content, so half are drawn from those that do not.
  const harmless = WRAPPERS.filter((it) => !it.cause);
  const layers = Array.from({ length: pick([0, 1, 1, 1, 2, 2]) }, () => pick(pick([WRAPPERS, harmless])));
  if (random() < 0.4) layers.splice(Math.floor(random() * (layers.length + 1)), 0, pick(BOUNDARIES));

  /** `without` is a selector for what is left undrawn, to find it by the difference. */
  const html = (without = "") => {
    const settings = JSON.stringify({ cancel: behaviour.cancel, redraw: behaviour.redraw, without });
    const head = `<!doctype html><style>body { margin: 0; font: 16px sans-serif }</style><script src="/differential/page.js"></script><script>prepare(${settings})</script><body>`;
    const content = `<div style="height:32px;width:110px"><span id="word">${WORD}</span></div><div id="holder">${control.html}</div>`;
    return head + layers.reduce((inner, layer) => layer.wrap(inner, head), content);
  };
  const parts = [control, ...layers, behaviour].filter((it) => it.name);
  return {
    action,
    html,
    title: `seed ${seed}: ${action} | ${parts.map((it) => it.name).join(" | ")}`,
    causes: parts.flatMap((it) => it.cause ?? []),
    hidesByCovering: parts.some((it) => it.hidesByCovering),
  };
}
