// A `DataTransfer` that a script made ignores what is said of its effects, and pages go by those.

import { defineProperty, firstMatch, listenOn } from "../../shared/builtins.js";
import { hooks } from "../probe-link.js";

export function hookDrags() {
  let dropped = false;
  /**
   * @param {"dragstart" | "drop" | "dragend"} name
   * @param {(data: DataTransfer) => void} listener
   */
  const onOurs = (name, listener) =>
    listenOn(
      window,
      name,
      ({ isTrusted, dataTransfer }) => hooks.engaged && !isTrusted && dataTransfer && listener(dataTransfer),
      true,
    );
  onOurs("dragstart", (data) => {
    dropped = false;
    defineProperty(data, "effectAllowed", { value: "uninitialized", writable: true, configurable: true });
    defineProperty(data, "dropEffect", { value: "none", writable: true, configurable: true });
  });
  onOurs("drop", (data) => {
    dropped = true;
    if (data.dropEffect !== "none") return;
    const allowed = /** @type {"move" | "link" | undefined} */ (
      firstMatch(/^(?:move|link)/, data.effectAllowed)?.[0]
    );
    data.dropEffect = allowed ?? "copy";
  });
  onOurs("dragend", (data) => {
    if (!dropped) data.dropEffect = "none";
  });
}
