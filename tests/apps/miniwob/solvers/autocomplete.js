import { findRef, refs } from "../../../support/agent/refs.js";
import { pickDate } from "./dates.js";
import { parts, submit, withRole } from "./reading.js";

/** Types into a field and clicks the first suggestion that fits. */
async function suggest(agent, field, typed, fits) {
  await agent("type", field, "--value", typed);
  await agent("click", withRole(await agent("observe"), "clickable").find(({ name }) => fits(name)).ref);
}

export default {
  async "use-autocomplete"({ agent, goal, page }) {
    const [start, end = ""] = parts(goal, /starts with "(.*?)"(?: and ends with "(.*?)")?/);
    await suggest(agent, findRef(page, "textbox"), start, (it) => it.startsWith(start) && it.endsWith(end));
    await submit({ agent, page });
  },

  async "book-flight"({ agent, goal, page }) {
    const [best, ...places] = parts(goal, /the (\w+) one-way flight from: (.*) to: (.*) on/);
    const fields = withRole(page, "textbox");
    for (const [index, place] of places.entries()) {
      const airport = /^[A-Z]{3}$/.test(place) ? `(${place})` : place;
      await suggest(agent, fields[index].ref, place, (it) => it.includes(airport));
    }
    await pickDate(agent, fields[2].ref, goal);
    await agent("click", findRef(page, "button", "Search"));

    const results = await agent("observe");
    const minutes = [...results.matchAll(/"(\d+)h (\d+)m"/g)].map(([, h, m]) => h * 60 + Number(m));
    const offers = refs(results).filter(({ name }) => name.startsWith("Book flight"));
    const costs = best === "shortest" ? minutes : offers.map(({ name }) => Number(name.split("$")[1]));
    await agent("click", offers[costs.indexOf(Math.min(...costs))].ref);
  },
};
