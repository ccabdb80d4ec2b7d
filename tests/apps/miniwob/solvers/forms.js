import { findRef, refs } from "../../../support/agent/refs.js";
import { named, parts, repeat, saying, submit, withRole } from "./reading.js";

export default {
  async "enter-password"({ agent, goal, page }) {
    const [password] = parts(goal, /"(.*)"/);
    for (const { ref } of withRole(page, "textbox")) await agent("fill", ref, "--value", password);
    await submit({ agent, page });
  },

  async "login-user-popup"({ agent, goal, page }) {
    const values = parts(goal, /"(.*)" and the password "(.*)"/);
    for (const [index, label] of ["Username", "Password"].entries()) {
      const field = saying(page, "textbox", label);
      const cancel = named(await agent("click", field), "Cancel");
      if (cancel) await agent("click", cancel);
      await agent("fill", field, "--value", values[index]);
    }
    await agent("click", findRef(page, "button", "OK"));
  },

  async "choose-list"({ agent, goal, page }) {
    await agent("select", findRef(page, "combobox"), "--value", parts(goal, /Select (.*) from the list/)[0]);
    await submit({ agent, page });
  },

  async "multi-layouts"({ agent, goal, page }) {
    const values = parts(goal, /for (.*) movies directed by (.*) from year (\d+)/);
    for (const [index, label] of [/Genre/, /Director/, /Year|Date/].entries()) {
      const field = withRole(page, "textbox").find(({ line }) => label.test(line));
      await agent("fill", field.ref, "--value", values[index]);
    }
    await agent("click", refs(page).find(({ name }) => /^(Submit|Search|Go!)$/.test(name)).ref);
  },

  async "form-sequence-2"({ agent, goal, page }) {
    const [radio, number, box] = parts(goal, /the (\d).. radio .* "(.*)" into the (\d)/);
    await agent("check", withRole(page, "radio")[radio - 1].ref);
    await agent("fill", withRole(page, "textbox")[box - 1].ref, "--value", number);
    await submit({ agent, page });
  },

  async "read-table-2"({ agent, page }) {
    for (const { ref, line } of withRole(page, "textbox")) {
      const [key] = parts(line, /hint: (.*?):/);
      await agent("fill", ref, "--value", parts(page, new RegExp(`row "${key}" "(.*)"`))[0]);
    }
    await submit({ agent, page });
  },

  async "use-spinner"({ agent, goal, page }) {
    const wanted = Number(parts(goal, /Select (\S+)/)[0]);
    const arrow = saying(page, wanted > 0 ? "triangle-1-n" : "triangle-1-s");
    await repeat(Math.abs(wanted), () => agent("click", arrow));
    await submit({ agent, page });
  },

  async "search-engine"({ agent, goal, page }) {
    const [words, place] = parts(goal, /enter "(.*?)" .* the (\d)/);
    await agent("fill", findRef(page, "textbox"), "--value", words);
    const results = await agent("click", findRef(page, "button", "Search"));
    if (place > 3) await agent("click", findRef(results, "link", String(Math.ceil(place / 3))));
    await agent("click", withRole(await agent("observe"), "link")[(place - 1) % 3].ref);
  },
};
