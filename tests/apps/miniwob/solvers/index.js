// Scripted solvers for MiniWoB++. Each gets the `agent`, the `page` as `observe` printed it, and the `goal`
// from that page. They measure whether Lendtab's output and actions suffice, not how well a model does.

import autocomplete from "./autocomplete.js";
import clicking from "./clicking.js";
import dates from "./dates.js";
import dragging from "./dragging.js";
import editors from "./editors.js";
import forms from "./forms.js";
import mail from "./mail.js";
import { texts } from "./reading.js";
import scrolling from "./scrolling.js";
import sliders from "./sliders.js";

export const KINDS = { clicking, forms, dates, sliders, autocomplete, dragging, scrolling, editors, mail };

const SOLVERS = Object.assign({}, ...Object.values(KINDS));

/** Plays an episode and gives its reward, which is 1 for a task wholly done. */
export async function play(agent, task, episode) {
  await agent("navigate", episode.url);
  const page = await agent("observe");
  await SOLVERS[task]({ agent, page, goal: texts(page)[0] });
  return episode.reward();
}
