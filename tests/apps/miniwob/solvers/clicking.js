import { findRef, refs } from "../../../support/agent/refs.js";
import { named, parts, saying, submit, withRole } from "./reading.js";

const quoted = (goal) => parts(goal, /"(.*)"/)[0];

/** Opens each tab or section until the link shows. */
async function searchTabs({ agent, goal, page }) {
  for (const tab of withRole(page, "tab")) {
    await agent("click", tab.ref);
    const link = named(await agent("observe"), quoted(goal));
    if (link) return agent("click", link);
  }
  throw new Error("no tab has the link");
}

export default {
  "click-button": ({ agent, goal, page }) => agent("click", findRef(page, "button", quoted(goal))),

  "click-link": ({ agent, goal, page }) => agent("click", findRef(page, "clickable", quoted(goal))),

  async "click-checkboxes-large"({ agent, goal, page }) {
    const [names] = parts(goal, /Select (.*) and click/);
    for (const name of names.split(", ")) await agent("check", findRef(page, "checkbox", name));
    await submit({ agent, page });
  },

  async "click-option"({ agent, goal, page }) {
    await agent("check", findRef(page, "radio", parts(goal, /Select (.*) and click/)[0]));
    await submit({ agent, page });
  },

  "click-dialog-2": ({ agent, goal, page }) =>
    agent("click", findRef(page, "button", quoted(goal) === "x" ? "Close" : quoted(goal))),

  "click-tab-2": searchTabs,
  "click-collapsible-2": searchTabs,

  async "click-menu"({ agent, goal, page }) {
    const path = parts(goal, /Select (.*)/)[0].split(">");
    let shown = page;
    for (const name of path.slice(0, -1)) shown = await agent("hover", findRef(shown, "menuitem", name));
    await agent("click", findRef(shown, "menuitem", path.at(-1)));
  },

  async "navigate-tree"({ agent, goal, page }) {
    const opened = new Set();
    for (let shown = page; ; shown = await agent("observe")) {
      const file = named(shown, quoted(goal));
      if (file) return agent("click", file);
      const toggle = refs(shown).find(
        ({ ref, role, name }) => role === "clickable" && !name && !opened.has(ref),
      );
      opened.add(toggle.ref);
      await agent("click", toggle.ref);
    }
  },

  async "social-media"({ agent, goal, page }) {
    const [user, action] = parts(goal, /user (\S+), click on the "(.*)" button/);
    const post = page.slice(page.indexOf(` ${user} `));
    if (/^(Reply|Retweet|Like)$/.test(action)) {
      return agent("click", saying(post, `hint: ${action.toLowerCase()}`));
    }
    const menu = await agent("click", saying(post, "hint: more"));
    await agent("click", saying(menu, `clickable "${action}`));
  },
};
