import { findRef } from "../../../support/agent/refs.js";
import { parts, submit, withRole } from "./reading.js";

/** Drags an item onto the one whose place it is to take. `place` gives that from the item's own. */
function move({ agent, page }, name, place) {
  const items = withRole(page, "draggable");
  const from = items.findIndex((item) => item.name === name);
  return agent("drag", items[from].ref, items[place(from)].ref);
}

export default {
  "drag-items"(episode) {
    const [name, where] = parts(
      episode.goal,
      /Drag (.*?) (?:to the )?(top|bottom|up|down|\d)(?=\W|st|nd|rd|th)/,
    );
    return move(
      episode,
      name,
      (from) => ({ top: 0, bottom: 4, up: from - 1, down: from + 1 })[where] ?? where - 1,
    );
  },

  "drag-items-grid"(episode) {
    const [name, step, row, column = "center"] = parts(
      episode.goal,
      /Drag (.*?) (?:(\w+) by one|to the (\w+)(?: (\w+))?)\./,
    );
    const cell = 3 * ["top", "center", "bottom"].indexOf(row) + ["left", "center", "right"].indexOf(column);
    return move(episode, name, (from) =>
      step ? from + { up: -3, down: 3, left: -1, right: 1 }[step] : cell,
    );
  },

  async "drag-sort-numbers"({ agent, page }) {
    const sorted = withRole(page, "draggable").sort((one, other) => one.name - other.name);
    for (const [place, { ref }] of sorted.entries()) {
      const there = withRole(await agent("observe"), "draggable")[place].ref;
      if (there !== ref) await agent("drag", ref, there);
    }
    await submit({ agent, page });
  },

  async "drag-box"({ agent, page }) {
    await agent("drag", findRef(page, "draggable", "s"), findRef(page, "draggable", "L"));
    await submit({ agent, page });
  },
};
