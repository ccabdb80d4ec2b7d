// The person at the keyboard. Keys and clicks are real X events, so the browser trusts them.

import { end } from "../system/processes.js";
import { until } from "../until.js";

/** Small enough that part of the Agent Window shows beside it. */
const CORNER = { left: 0, top: 0, width: 700, height: 600 };

/** How long an answered request may take to end. After that, the closed popup was another request's. */
const ANSWER_GRACE_MS = 3000;

/** As long as the extension requires. */
const IDLE_SECONDS = 15;

export class Person {
  #display;
  #witness;
  #desktop;
  /** Firefox closes a notification that is clicked, though its request goes on. */
  #hasClosedNotification = false;

  /** Takes the browser's first window as the person's own: `windowId`, with the tab `firstTabId`. */
  static async create(display, witness, desktop) {
    const person = new Person();
    person.#display = display;
    person.#witness = witness;
    person.#desktop = desktop;
    person.extensionUrl = desktop.extensionUrl;
    const tab = await until(async () => (await witness.tabs.query({}))[0]);
    person.windowId = tab.windowId;
    person.firstTabId = tab.id;
    return person;
  }

  /** Opens a page in a tab and returns Chrome's `Tab` once it has loaded. Options go to `tabs.create`. */
  async openTab(url, options) {
    return this.#loaded(await this.#witness.tabs.create({ windowId: this.windowId, url, ...options }), url);
  }

  /** Opens a page in a window of its own and returns its `Tab`. Options go to `windows.create`. */
  async openWindow(url, options) {
    const { tabs } = await this.#witness.windows.create({ url, ...CORNER, left: 40, top: 40, ...options });
    return this.#loaded(tabs[0], url);
  }

  /** Opens a page in a private window, which the witness cannot see. Firefox lets it open none either. */
  async openPrivateWindow(url) {
    if (
      await this.#witness.windows.create({ url, incognito: true }).then(
        () => true,
        () => false,
      )
    )
      return;
    await this.press("ctrl+shift+p");
    const isShown = async (part) =>
      (await this.#display.run("xdotool", "getactivewindow", "getwindowname")).includes(part);
    await until(() => isShown("Private Browsing"));
    await until(async () => {
      await this.press("ctrl+l");
      await this.type(`${url}\n`);
      return until(() => isShown("— Mozilla Firefox"), { timeout: 5000 });
    });
  }

  /** Loads another page in one of their tabs. */
  async goTo(tabId, url) {
    return this.#loaded(await this.#witness.tabs.update(tabId, { url }), url);
  }

  #loaded({ id }, url) {
    const loaded = async () => {
      const tab = await this.#witness.tabs.get(id);
      // Firefox shows a blank page, complete, until the first one commits.
      const hasArrived = tab.url && !tab.pendingUrl && (tab.url !== "about:blank" || url === "about:blank");
      return tab.status === "complete" && hasArrived && tab;
    };
    return until(loaded, { what: `${url} to load` });
  }

  /** Raises a browser window, their own by default, and gives it the keyboard. */
  async focus(windowId = this.windowId) {
    await until(async () => (await this.#witness.windows.update(windowId, { focused: true })).focused);
  }

  /** The id of the browser window that has the keyboard, if any has. */
  async focusedWindow() {
    return (await this.#witness.windows.getAll()).find((window) => window.focused)?.id;
  }

  /** Turns to another application until the test ends. Returns a check that it still has the keyboard. */
  async leaveBrowser(t) {
    const editor = this.#display.launch(
      "xmessage",
      "-title",
      "Editor",
      "-geometry",
      "200x80+20+880",
      "notes",
    );
    t.after(() => end(editor));
    const inEditor = async () => (await this.activeClass()).includes("xmessage");
    await until(() => this.#display.run("wmctrl", "-a", "Editor").then(inEditor));
    await until(async () => (await this.focusedWindow()) === undefined);
    return inEditor;
  }

  /** The X class of the active window. Chromium's names its profile folder. */
  activeClass() {
    return this.#display
      .run("xdotool", "getactivewindow")
      .then((id) => this.#display.run("xprop", "-id", id, "WM_CLASS"))
      .catch(() => "");
  }

  /** Maximises their window, so that no Agent Window shows. */
  cover() {
    return this.#place({ state: "maximized" });
  }

  /** Puts their window back in the corner. */
  uncover() {
    return this.#place({ state: "normal", ...CORNER });
  }

  async #place(wanted) {
    const placed = (window) =>
      window.state === wanted.state && window.width === (wanted.width ?? window.width);
    await until(async () => placed(await this.#witness.windows.update(this.windowId, wanted)));
    // Left in the middle of the screen, the pointer would hover over the agent's pages.
    await this.#display.run("xdotool", "mousemove", 0, 0);
    await this.focus();
  }

  /** Presses keys in turn, by their xdotool names: `press("ctrl+l", "Return")`. */
  press(...keys) {
    return this.#display.run("xdotool", "key", ...keys);
  }

  type(text, { delayMs = 12 } = {}) {
    // For a line feed xdotool would press a key that no keyboard has, and Firefox does not know.
    return this.#display.run("xdotool", "type", "--delay", delayMs, "--", text.replaceAll("\n", "\r"));
  }

  /** Selects and copies all the text of whatever has the keyboard, and returns the clipboard. */
  async copyAll() {
    await this.press("ctrl+a", "ctrl+c");
    return this.#display.run("xclip", "-out", "-selection", "clipboard");
  }

  async clearClipboard() {
    this.#display.launch("sh", "-c", "echo | xclip -quiet -selection clipboard");
    await until(async () => (await this.#display.run("xclip", "-out", "-selection", "clipboard")) === "");
  }

  /** Clicks a point of the screen. */
  click(x, y) {
    return this.#display.run("xdotool", "mousemove", Math.round(x), Math.round(y), "click", 1);
  }

  /** Moves the pointer to a point of the screen. */
  move(x, y) {
    return this.#display.run("xdotool", "mousemove", x, y);
  }

  /** Turns the wheel down over a point of the screen. */
  wheel(x, y) {
    return this.#display.run("xdotool", "mousemove", x, y, "click", 5);
  }

  /** Right-clicks a point of the screen, and waits for the menu. */
  async openContextMenu(x, y) {
    await this.#display.run("xdotool", "mousemove", x, y, "click", 3);
    await until(() => this.#desktop.hasMenu(), { what: "the menu" });
  }

  /** Chooses Lendtab's entry in the open menu, and then presses `keys` if that is a submenu. */
  chooseInMenu(...keys) {
    return this.press("--delay", 200, ...this.#desktop.ourMenuKeys, ...keys);
  }

  /** Saves an image of the whole screen. */
  screenshot(file) {
    return this.#display.run("import", "-window", "root", file);
  }

  seesPopup() {
    return this.#desktop.hasPopup(this);
  }

  /** The bounds of each desktop notification on the screen. */
  notifications() {
    return this.#desktop.notifications();
  }

  /** Clicks `review`, `deny` or the `body` of the notification, once it has slid into place. */
  async clickNotification(part) {
    let before;
    const atRest = async () => {
      const [now] = await this.notifications();
      const still = now && JSON.stringify(now) === before;
      before = JSON.stringify(now);
      return still && now;
    };
    const { left, bottom } = await until(atRest, { every: 300, what: "a notification" });
    const [right, down] = this.#desktop.notificationParts[part];
    await this.click(left + right, bottom + down);
    this.#hasClosedNotification = this.#desktop.closesClickedNotification;
  }

  /** Touches nothing until the browser calls them idle. */
  goIdle() {
    return until(async () => (await this.#witness.idle.queryState(IDLE_SECONDS)) === "idle", { every: 250 });
  }

  /** Opens the popup by its shortcut. One that has opened by itself becomes theirs. */
  async openPopup() {
    const opens = async () => {
      await this.press("alt+shift+l");
      return until(() => this.seesPopup(), { timeout: 3000, what: "the popup" });
    };
    await until(opens, { what: "the shortcut to open the popup" });
  }

  /** Waits to be notified of a request, and opens the popup on it. */
  async review(call = { running: true }) {
    await until(
      async () => !call.running || this.#hasClosedNotification || (await this.notifications()).length > 0,
      {
        what: "a notification",
      },
    );
    if (call.running) await this.openPopup();
  }

  async closePopup() {
    const isClosed = async () => !(await this.seesPopup()) || void (await this.press("Escape"));
    await until(isClosed, { every: 200, what: "the popup to close" });
  }

  /** Allows the request of a background call (see `bsk.start`). */
  allow(call) {
    return this.#answer("alt+y", call);
  }

  /** Denies the request of a background call. */
  deny(call) {
    return this.#answer("alt+n", call);
  }

  async #answer(key, call) {
    await this.review(call);
    let seenAt = Date.now();
    // The buttons are inert at first, so the key is pressed until it takes.
    const attempt = async () => {
      if (!call.running) return true;
      const isOpen = await this.seesPopup();
      if (!isOpen && Date.now() - seenAt < ANSWER_GRACE_MS) return false;
      if (call.running) await (isOpen ? this.press(key) : this.review(call));
      seenAt = Date.now();
      return false;
    };
    await until(attempt, { every: 100, what: `${key} to take effect in the popup` });
  }

  /** Closes everything but their first tab. */
  async closeOtherTabs() {
    this.#hasClosedNotification = false;
    await this.closePopup();
    const tabs = await this.#witness.tabs.query({});
    for (const { id } of tabs.filter((tab) => tab.id !== this.firstTabId)) {
      // A tab may be closing already.
      await this.#witness.tabs.remove(id).catch(() => {});
    }
  }
}
