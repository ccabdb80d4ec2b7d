// The person on the settings page, with the keyboard alone.

import { EXTENSION_URL } from "../browser/browser.js";
import { until } from "../until.js";

/** The page's controls, in the order in which Tab reaches them. The Remove buttons follow. */
const CONTROLS = [
  "borrowing",
  "help",
  "scripts",
  "risky",
  "label",
  "sharing",
  "site",
  "block",
  "ask first",
  "first remove",
];

export class SettingsPage {
  #person;

  constructor(person) {
    this.#person = person;
  }

  /** Opens the page afresh, and returns its text. */
  async open() {
    await this.#person.focus();
    // What was copied from an earlier page must not pass for this one.
    await until(async () => {
      await this.#person.press("ctrl+l");
      return !(await this.#person.copyAll()).includes("Site rules");
    });
    await this.#person.openTab(`${EXTENSION_URL}/settings.html`);
    return this.shows("Site rules");
  }

  /** Waits until the page's text has `words`, and returns it. The keyboard must not be in a field. */
  shows(words) {
    const read = () => this.#person.copyAll().then((text) => text.includes(words) && text);
    return until(read, { what: `the settings page to say "${words}"` });
  }

  async #reach(control) {
    await this.open();
    await this.#person.press(...Array(CONTROLS.indexOf(control) + 1).fill("Tab"));
  }

  /** Presses a switch or a button. */
  async press(control) {
    await this.#reach(control);
    await this.#person.press("space");
  }

  async enter(control, text) {
    await this.#reach(control);
    await this.#person.type(text);
  }

  /** Adds a rule, `block` or `ask first`, and waits until the page says `outcome`. */
  async addRule(rule, site, outcome = `${site}\n`) {
    await this.enter("site", site);
    await this.#person.press(...(rule === "block" ? [] : ["Tab", "Tab"]), "Return", "Tab");
    await this.shows(outcome);
  }
}
