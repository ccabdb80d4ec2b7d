// What a generated test may need. Each gets only the functions that it uses, without their `export`.
// A blank line ends a function, so none may have one inside.

import { expect } from "@playwright/test";

/** A value that was not recorded. */
export function fromEnv(name) {
  if (process.env[name] === undefined) throw new Error(`Set ${name} in the environment`);
  return process.env[name];
}

/** Matches any text that holds these parts, in this order. */
export function holding(parts, flags = "") {
  const escaped = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(escaped.join(".*"), flags);
}

/** Part of a URL, in which * is a wildcard. */
export function urlPart(pattern) {
  return holding(pattern.split("*").map((part) => part.replace(/[^\0-\x7f]+/g, encodeURI)));
}

/** The target in the smallest row, card or section that has these words. */
export function within(root, words, target) {
  const box = words.reduce((outer, text) => {
    const saying = outer.locator("*").filter({ has: root.getByText(text, { exact: true }) });
    return saying
      .or(outer.getByLabel(text, { exact: true }))
      .filter({ has: target })
      .last();
  }, root);
  return box.locator(target);
}

/** The one of these fields that has no name, but these words just before it, or else just after it. */
export async function beside(words, fields) {
  const search = (elements, wanted) => {
    const squeezed = (text) => text.replace(/[\s…]/g, "");
    const says = (element, step) => {
      const all = [
        ...element
          .getRootNode()
          .querySelectorAll("input:not([type=hidden]), select, textarea, [contenteditable]"),
      ];
      const [range, neighbour] = [new Range(), all[all.indexOf(element) + step]];
      const [from, to] = step < 0 ? [neighbour, element] : [element, neighbour];
      range.selectNodeContents(element.getRootNode());
      if (from) range.setStartAfter(from);
      if (to) range.setEndBefore(to);
      const text = squeezed(`${range}`);
      return (step < 0 ? text.slice(-200) : text.slice(0, 200)).includes(squeezed(wanted));
    };
    const [before, after] = [-1, 1].map((step) =>
      elements.flatMap((it, index) => (says(it, step) ? [index] : [])),
    );
    return before.length > 0 ? before : after;
  };
  await expect.poll(() => fields.evaluateAll(search, words), `one field beside ${words}`).toHaveLength(1);
  return fields.nth((await fields.evaluateAll(search, words))[0]);
}

/** Those that match whole, if any do, and else those that match in part. */
export async function preferring(whole, partial) {
  await partial
    .first()
    .waitFor({ state: "attached", timeout: 2000 })
    .catch(() => {});
  return (await whole.count()) > 0 ? whole : partial;
}

export async function frameAt(page, url) {
  const find = () => page.frames().find((it) => it.parentFrame() && it.url().split(/[?#]/)[0] === url);
  await expect.poll(() => Boolean(find()), `a frame at ${url}`).toBe(true);
  return find();
}

/** The tab that a page has opened. */
export async function newTab(context, known) {
  const find = () => context.pages().find((page) => !known.includes(page));
  await expect.poll(() => Boolean(find()), "a new tab").toBe(true);
  return find();
}

/** Whether the text shows in any frame, whatever its case and spacing. */
export async function showsText(page, text) {
  const plain = (words) => words.normalize().replace(/\s+/g, " ").trim().toLowerCase();
  for (const frame of page.frames()) {
    if (
      frame.parentFrame() &&
      !(await frame.frameElement().then(
        (it) => it.isVisible(),
        () => false,
      ))
    )
      continue;
    // A page that is being replaced proves neither that the text shows nor that it does not.
    const whole = await frame.evaluate(() => document.body?.innerText ?? "").catch(() => null);
    if (whole === null) return null;
    if (plain(whole).includes(plain(text))) return true;
    // Shadow roots, and the captions of input buttons.
    if (
      (await frame
        .getByText(text)
        .filter({ visible: true })
        .count()
        .catch(() => 0)) > 0
    )
      return true;
  }
  return false;
}

/** A field's value, a select's label, or else the element's text. */
export async function contentOf(locator) {
  const content = await locator.evaluate((it) => {
    if (it.selectedOptions) return [...it.selectedOptions].map((option) => option.label).join(", ");
    return it.matches("input, textarea") ? it.value : (it.ariaValueText ?? it.ariaValueNow ?? it.innerText);
  });
  return content.replace(/\s+/g, " ").trim();
}

/** Waits until the text has stayed the same for this long. */
export async function stillFor(locator, ms) {
  for (let before = null, since = 0; ; await locator.page().waitForTimeout(100)) {
    const now = (await locator.allInnerTexts()).join("\n");
    if (now !== before) [before, since] = [now, Date.now()];
    else if (Date.now() - since >= ms) return;
  }
}

/** Errors and responses, since the page began to load or since the last action began. */
export function keepLog(context) {
  const entries = [];
  let [pageStart, actionStart] = [0, 0];
  const note = (request, status) => entries.push({ method: request.method(), url: request.url(), status });
  context.on("request", (request) => {
    try {
      if (request.isNavigationRequest() && !request.frame().parentFrame()) pageStart = entries.length;
    } catch {
      // A popup's first request has no frame yet.
    }
  });
  context.on("response", (response) => note(response.request(), response.status()));
  context.on("requestfailed", (request) => note(request, 0));
  context.on("weberror", (it) => entries.push({ error: it.error().message }));
  context.on("console", (it) => {
    if (it.type() === "error" && !it.location().url.endsWith("/favicon.ico"))
      entries.push({ error: it.text() });
  });
  return {
    beginAction() {
      actionStart = entries.length;
    },
    errors: ({ ofAction = false } = {}) =>
      entries.slice(ofAction ? actionStart : pageStart).flatMap((it) => it.error ?? []),
    hasResponse({ method, url, status, ofAction }) {
      const recent = entries.slice(ofAction ? actionStart : Math.min(pageStart, actionStart));
      const meant = recent.filter(
        (it) => it.url && urlPart(url).test(it.url) && it.method === (method ?? it.method),
      );
      if (status) return meant.some((it) => `${it.status}`.startsWith(status.replaceAll("x", "")));
      return meant.at(-1)?.status > 0 && meant.at(-1).status < 400;
    },
  };
}

/** Mocks of fetch and XHR. The newest that fits answers. With no status and no abort, the server does. */
export async function keepMocks(context) {
  let list = [];
  const mocks = {
    offline: false,
    add: (mock) => list.unshift({ times: Infinity, ...mock }),
    clear(pattern) {
      list = list.filter((it) => pattern && it.pattern !== pattern);
    },
  };
  await context.route(
    () => true,
    async (route, request) => {
      const fits = (it) =>
        it.times > 0 &&
        request.method() === (it.method ?? request.method()) &&
        urlPart(it.pattern).test(request.url());
      const mock = !mocks.offline && ["fetch", "xhr"].includes(request.resourceType()) && list.find(fits);
      if (!mock) return route.fallback();
      mock.times--;
      await new Promise((resolve) => setTimeout(resolve, mock.delay ?? 0));
      if (mock.abort) return route.abort();
      const headers = {
        "access-control-expose-headers": Object.keys(mock.headers ?? {}).join(),
        ...mock.headers,
      };
      return mock.status
        ? route.fulfill({ status: mock.status, headers, body: mock.body })
        : route.fallback();
    },
  );
  return mocks;
}

/** Changes the request headers and what `navigator` says, now and on later pages. With {} it undoes that. */
export async function pretend(page, { userAgent, acceptLanguage, maxTouchPoints }) {
  const headers = Object.entries({ "user-agent": userAgent, "accept-language": acceptLanguage });
  await page.setExtraHTTPHeaders(Object.fromEntries(headers.filter(([, value]) => value)));
  const languages = acceptLanguage?.split(",").map((range) => range.split(";")[0].trim());
  const values = { userAgent, maxTouchPoints, languages, language: languages?.[0] };
  const apply = (given) => {
    for (const name of ["userAgent", "maxTouchPoints", "languages", "language"]) {
      if (given[name] === undefined) delete navigator[name];
      else Object.defineProperty(navigator, name, { value: given[name], configurable: true });
    }
    if (given.maxTouchPoints) window.ontouchstart = null;
    else delete window.ontouchstart;
  };
  await page.addInitScript(apply, values);
  await page.evaluate(apply, values);
}

/** Runs a step, and says yes to its dialogs. */
export async function accepting(page, text, step) {
  const accept = (dialog) => dialog.accept(text);
  page.on("dialog", accept);
  await step();
  page.off("dialog", accept);
}

/** A box that is drawn by hand often lies over the real one, which Playwright takes for an obstacle. */
export async function setChecked(box, checked) {
  await box.waitFor({ state: "attached" });
  await box.setChecked(checked, { timeout: 2000 }).catch(() => box.setChecked(checked, { force: true }));
}

/** Picks from a combobox, list or menu that is no native select. */
export async function choose(control, label) {
  const roles = ["option", "menuitem", "menuitemradio", "menuitemcheckbox"];
  const root = await (await control.elementHandle()).ownerFrame();
  const named = roles.map((role) => root.getByRole(role, { name: label, exact: true }));
  const choice = named.reduce((all, one) => all.or(one)).and(root.locator(":not(select option)"));
  const comes = () =>
    choice.waitFor({ timeout: 1000 }).then(
      () => true,
      () => false,
    );
  // Some open on a click, some on a key, and some list only what has been typed.
  if (!(await choice.isVisible())) await control.click();
  if (!(await comes())) await control.page().keyboard.press("ArrowDown");
  if (!(await comes())) await control.page().keyboard.type(label);
  await choice.click();
}

/** Drags from a point of the element, or else from its middle. */
export async function dragBy(locator, position, x, y) {
  await locator.hover({ position });
  const [box, { mouse }] = [await locator.boundingBox(), locator.page()];
  await mouse.down();
  await mouse.move(box.x + (position?.x ?? box.width / 2) + x, box.y + (position?.y ?? box.height / 2) + y, {
    steps: 8,
  });
  await mouse.up();
}

/** Scrolls the element, or the nearest box around it that scrolls, by so many of its pages. */
export async function scrollPages(locator, across, down) {
  await locator.evaluate(
    (element, [x, y]) => {
      const scrolls = (it) =>
        /auto|scroll/.test(getComputedStyle(it).overflow) &&
        (x ? it.scrollWidth > it.clientWidth : it.scrollHeight > it.clientHeight);
      let box = element;
      while (box && !scrolls(box)) box = box.parentElement;
      box ??= document.scrollingElement;
      box.scrollBy({ left: x * box.clientWidth, top: y * box.clientHeight, behavior: "instant" });
    },
    [across, down],
  );
}

export async function paste(page, text, isHtml) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(
    ([content, html]) => {
      const plain = html ? new DOMParser().parseFromString(content, "text/html").body.textContent : content;
      const formats = { "text/plain": plain, ...(html && { "text/html": content }) };
      return navigator.clipboard.write([new ClipboardItem(formats)]);
    },
    [text, isHtml],
  );
  await page.keyboard.press("ControlOrMeta+v");
}

/** Empties what the page's origin has stored, but for its cookies. */
export async function clearStorage(page) {
  await page.evaluate(async () => {
    for (const worker of await navigator.serviceWorker.getRegistrations()) await worker.unregister();
    for (const name of await caches.keys()) await caches.delete(name);
    for (const { name } of await indexedDB.databases()) indexedDB.deleteDatabase(name);
    const root = await navigator.storage.getDirectory();
    for (const name of await Array.fromAsync(root.keys())) await root.removeEntry(name, { recursive: true });
    localStorage.clear();
    sessionStorage.clear();
  });
}

/** Calls a WebMCP tool. Without a polyfill, launch Chromium with --enable-features=WebMCPTesting. */
export async function callPageTool(page, name, json) {
  const has = async (wanted) => (await document.modelContext?.getTools())?.some((it) => it.name === wanted);
  await expect.poll(() => page.evaluate(has, name), `the page's tool ${name}`).toBe(true);
  const returned = await page.evaluate(
    async ([wanted, text]) => {
      const tool = (await document.modelContext.getTools()).find((it) => it.name === wanted);
      // Some versions take an object, and others its JSON.
      const input = Object.defineProperty(JSON.parse(text), "toString", { value: () => text });
      const running = document.modelContext.executeTool(tool, input);
      const forms = [...document.querySelectorAll("form[toolname]:not([toolautosubmit])")];
      return forms.some((form) => form.getAttribute("toolname") === wanted) ? null : running;
    },
    [name, json],
  );
  expect(`${returned}`).not.toContain('"isError":true');
}
