import { findRef } from "../../../support/agent/refs.js";
import { parts, submit, withRole } from "./reading.js";

export default {
  async "scroll-text"({ agent, page }) {
    const [, answer] = withRole(page, "textbox");
    const [word] = parts(page.slice(0, page.indexOf(answer.line)), /(\w+)\W*"?(?: \[scroll .*\])?\s*$/);
    await agent("fill", answer.ref, "--value", word);
    await submit({ agent, page });
  },

  async "scroll-text-2"({ agent, goal, page }) {
    await agent("scroll", findRef(page, "textbox"), "--direction", parts(goal, /(top|bottom)/)[0]);
    await submit({ agent, page });
  },

  async "sign-agreement"({ agent, goal, page }) {
    const [, name, button = "Cancel"] = /name "(.*)" then press "(.*)"/.exec(goal) ?? [];
    if (name) {
      await agent("scroll", findRef(page, "textbox"), "--direction", "bottom");
      await agent("fill", findRef(page, "textbox", "Name"), "--value", name);
    }
    await agent("click", findRef(page, "button", button));
  },

  async "click-scroll-list"({ agent, goal, page }) {
    const [wanted] = parts(goal, /Select (.*) from the scroll list/);
    const values = wanted.split(", ").flatMap((name) => ["--value", name]);
    await agent("select", findRef(page, "listbox"), ...values);
    await submit({ agent, page });
  },
};
