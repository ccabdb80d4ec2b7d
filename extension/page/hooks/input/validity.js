// `checkValidity` fires the same `invalid` event as a refused submit. This lets the probe tell them apart.

import { onAsk, wrap } from "../probe-link.js";

export function hookValidity() {
  let checking = 0;
  onAsk("checkingValidity", () => checking > 0);
  for (const { prototype } of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    wrap(prototype, "checkValidity", (call) => {
      checking++;
      try {
        return call();
      } finally {
        checking--;
      }
    });
  }
}
