// A `DataTransfer` that a script made ignores what is said of its effects, and pages go by those.

import { hooks } from "../probe-link.js";

export function hookDrags() {
  let dropped = false;
  /**
   * @param {"dragstart" | "drop" | "dragend"} name
   * @param {(data: DataTransfer) => void} listener
   */
  const onOurs = (name, listener) =>
    addEventListener(
      name,
      ({ isTrusted, dataTransfer }) => hooks.engaged && !isTrusted && dataTransfer && listener(dataTransfer),
      true,
    );
  onOurs("dragstart", (data) => {
    dropped = false;
    for (const [name, value] of Object.entries({ effectAllowed: "uninitialized", dropEffect: "none" }))
      Object.defineProperty(data, name, { value, writable: true, configurable: true });
  });
  onOurs("drop", (data) => {
    dropped = true;
    if (data.dropEffect !== "none") return;
    const allowed = /** @type {const} */ (["move", "link"]).find((it) => data.effectAllowed.startsWith(it));
    data.dropEffect = allowed ?? "copy";
  });
  onOurs("dragend", (data) => {
    if (!dropped) data.dropEffect = "none";
  });
}
