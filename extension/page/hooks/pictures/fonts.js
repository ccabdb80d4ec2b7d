// Remembers the source of each font that a script makes, which a redrawn picture needs and no font gives away.

import { construct, SavedWeakMap } from "../../shared/builtins.js";
import { mapped, nodeProperty } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { hooks, onAsk, proxied } from "../probe-link.js";

export function hookFonts() {
  /** @type {WeakMap<FontFace, string | Blob>} */
  const sources = new SavedWeakMap();
  const [FileContent, { createObjectURL }] = [globalAtStart("Blob"), globalAtStart("URL")];
  window.FontFace = proxied(FontFace, {
    construct(target, args, newTarget) {
      const face = construct(target, args, newTarget);
      if (hooks.engaged)
        sources.set(face, typeof args[1] === "string" ? args[1] : new FileContent([args[1]]));
      return face;
    },
  });
  onAsk("fontSources", () =>
    mapped(nodeProperty(document, "fonts"), (face) => {
      const source = sources.get(face);
      if (typeof source === "object") sources.set(face, `url("${createObjectURL(source)}")`);
      return sources.get(face) ?? null;
    }),
  );
}
