import { findRef, refs } from "../../../support/agent/refs.js";
import { parts, repeat, submit, texts, withRole } from "./reading.js";

/** What any reader knows of CSS's colour names. */
const COLOURS = Object.fromEntries(
  `black 000000 white ffffff aqua 00ffff blue 0000ff gray 808080 green 008000 lime 00ff00 maroon 800000
  navy 000080 olive 808000 purple 800080 red ff0000 silver c0c0c0 teal 008080 yellow ffff00 pink ffc0cb
  magenta ff00ff gold ffd700 orange ffa500`
    .match(/\w+ \w+/g)
    .map((pair) => pair.split(" ")),
);

/** Drags a handle part of the way, as its scale is not printed, and steps the rest with the arrow keys. */
async function slide({ agent, page }, index, wanted) {
  const handle = refs(page).filter(({ line }) => line.includes("slider"))[index].ref;
  const shown = async () =>
    Number(texts(await agent("observe")).filter((text) => /^-?\d+$/.test(text))[index]);
  const toward = Math.sign(wanted - (await shown()));
  if (toward !== 0) await agent("drag", handle, `--delta-x=${20 * toward}`, `--delta-y=${-20 * toward}`);
  const left = wanted - (await shown());
  await repeat(Math.abs(left), () => agent("press", left > 0 ? "ArrowRight" : "ArrowLeft", handle));
}

export default {
  async "use-slider"(episode) {
    await slide(episode, 0, Number(parts(episode.goal, /Select (\S+)/)[0]));
    await submit(episode);
  },

  async "use-slider-2"(episode) {
    const combination = JSON.parse(parts(episode.goal, /(\[.*\])/)[0]);
    for (const [index, wanted] of combination.entries()) await slide(episode, index, wanted);
    await submit(episode);
  },

  async "form-sequence"({ agent, goal, page }) {
    const [wanted, box] = parts(goal, /Select (\S+) .* the (\d)/).map(Number);
    await slide({ agent, page }, 0, wanted);
    await agent("check", withRole(page, "checkbox")[box - 1].ref);
    await submit({ agent, page });
  },

  async "use-colorwheel"({ agent, goal, page }) {
    await agent("fill", findRef(page, "textbox"), "--value", COLOURS[parts(goal, /Select (\w+)/)[0]]);
    // The picker lies over the button until focus leaves the field.
    await agent("press", "Tab");
    await submit({ agent, page });
  },
};
