import { findRef } from "../../../support/agent/refs.js";
import { parts, saying, submit } from "./reading.js";

const DATE = /(\d\d)\/(\d\d)\/(\d{4})/;

/** Opens a field's calendar, turns to the month of the goal's date and clicks the day. */
export async function pickDate(agent, field, goal) {
  const [month, day, year] = parts(goal, DATE).map(Number);
  await agent("click", field);
  for (;;) {
    const calendar = await agent("observe");
    const [shownMonth, shownYear] = parts(calendar, /"([A-Z][a-z]+)\s(\d{4})"/);
    const ahead = new Date(year, month - 1) - new Date(`${shownMonth} 1, ${shownYear}`);
    if (ahead === 0) return agent("click", findRef(calendar, "link", String(day)));
    await agent("click", saying(calendar, ahead > 0 ? '"Next"' : '"Prev"'));
  }
}

export default {
  async "enter-date"({ agent, goal, page }) {
    const [month, day, year] = parts(goal, DATE);
    await agent("fill", saying(page, "[type=date]"), "--value", `${year}-${month}-${day}`);
    await submit({ agent, page });
  },

  async "enter-time"({ agent, goal, page }) {
    const [hour, minute, half] = parts(goal, /(\d+):(\d\d)\s([AP]M)/);
    const hours = String((hour % 12) + (half === "PM" ? 12 : 0)).padStart(2, "0");
    await agent("fill", saying(page, "[type=time]"), "--value", `${hours}:${minute}`);
    await submit({ agent, page });
  },

  async "choose-date"({ agent, goal, page }) {
    await pickDate(agent, findRef(page, "textbox"), goal);
    await submit({ agent, page });
  },
};
