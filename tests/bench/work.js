// The work that every tool does. Each piece checks that it really happened, and gives its figures.
// A `yield` lets the other tools have their turn.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { geometricMean, median, medianOf, sum, timed } from "./timing.js";

/** Times one click after another on a fresh counter, which must count each of them once. */
export async function clicks({ server, pages }, tool, count, { url = pages.counter, pauseMs, learns } = {}) {
  const query = `?until=${count}&${crypto.randomUUID()}`;
  await tool.open(url + query);
  const button = tool.ref(await tool.read(), "button", /^Count$/);
  return async () => {
    const times = [];
    for (let click = 0; click < count; click++) {
      if (pauseMs) await pause(pauseMs);
      const { value, ms } = await timed(() => (learns ? tool.clickAndLearn(button) : tool.click(button)));
      if (learns) assert.ok(value.includes(`Pressed ${click + 1} times`), value.slice(-500));
      times.push(ms);
    }
    await server.reported(query, count);
    return times;
  };
}

async function click(bench, tool) {
  return { click: median(await (await clicks(bench, tool, 31))()) };
}

/** An agent thinks between calls, and by then whatever the last click left ready is gone. */
async function pausedClick(bench, tool) {
  return { pausedClick: median(await (await clicks(bench, tool, 21, { pauseMs: 300 }))()) };
}

async function* realClick(bench, tool) {
  const pages = [];
  for (const url of bench.pages.countingCorpus) {
    pages.push(await (await clicks(bench, tool, 7, { url, learns: true }))());
    yield;
  }
  return {
    realClick: geometricMean(pages.map(median)),
    firstClick: geometricMean(pages.map(([first]) => first)),
  };
}

/** Changes the open page and reads it, so that no cache can answer. */
export async function freshRead({ pages }, read, kind) {
  const word = await pages.stamp(kind);
  const { value, ms } = await timed(read);
  assert.ok(value.includes(word), `the read lacks the page's latest change:\n${value.slice(-500)}`);
  return { text: value, ms };
}

/** The first read of a page, and the median of those after it. */
export async function reads(bench, tool, url, runs) {
  const opening = await timed(() => tool.open(url));
  const first = await freshRead(bench, tool.read);
  return { opening, first, ms: await medianOf(runs, async () => (await freshRead(bench, tool.read)).ms) };
}

async function* corpus(bench, tool) {
  const pages = [];
  for (const url of bench.pages.corpus) {
    const read = await reads(bench, tool, url, 9);
    const restyled = await medianOf(3, async () => (await freshRead(bench, tool.read, "styled")).ms);
    pages.push({ ...read, restyled });
    yield;
  }
  return {
    page: geometricMean(pages.map(({ ms }) => ms)),
    firstContact: geometricMean(pages.map(({ first }) => first.ms)),
    restyled: geometricMean(pages.map(({ restyled }) => restyled)),
    // A borrow waits for the person.
    ...(!tool.borrows && {
      arrival: geometricMean(pages.map(({ opening, first }) => opening.ms + first.ms)),
    }),
    characters: sum(pages.map(({ first }) => [...first.text].length)),
  };
}

async function large(bench, tool) {
  const { first, ms } = await reads(bench, tool, bench.pages.large, 7);
  assert.ok(first.text.includes("Open 3999"));
  return { large: ms };
}

async function small(bench, tool) {
  return { small: (await reads(bench, tool, bench.pages.small, 31)).ms };
}

/** Signs in, adds a user, and makes them staff. Every target comes from what the tool last printed. */
async function adminTask({ django }, tool, username) {
  let page = await tool.visit(django.url("/admin/login/?next=/admin/auth/user/"));
  // `next.sign` is text of the next page, for a tool that must be told what to wait for.
  const submit = async (fields, [role, name], next) => {
    const entries = fields.map(([role, name, value]) => ({ role, value, ref: tool.ref(page, role, name) }));
    page = await tool.submit(entries, tool.ref(page, role, name), next);
  };
  const [password, save] = ["radish-row-77", ["button", /^save$/i]];
  await submit(
    [
      ["textbox", /^Username/, django.admin.username],
      ["textbox", /^Password/, django.admin.password],
    ],
    ["button", /^Log in/],
    { sign: "Select user to change" },
  );
  await submit([], ["link", /^add user/i], { sign: "Password confirmation" });
  await submit(
    [
      ["textbox", /^Username/, username],
      ["textbox", /^Password:/, password],
      ["textbox", /^Password confirmation/, password],
    ],
    save,
    { sign: "was added successfully", isLong: true },
  );
  await submit(
    [
      ["textbox", /^First name/, "Test"],
      ["textbox", /^Email address/, "test@example.com"],
      ["checkbox", /^Staff status/, true],
    ],
    save,
    { sign: "was changed successfully", isLast: true },
  );
  assert.match(page, /was changed successfully/);
}

async function* admin(bench, tool) {
  if (tool.borrows) return {};
  const runs = [];
  for (let run = 0; run < 5; run++) {
    await bench.django.shell(
      `Session.objects.all().delete(); User.objects.exclude(username="admin").delete()`,
    );
    await tool.open(bench.pages.small);
    Object.assign(tool.tally, { calls: 0, characters: 0 });
    const { ms } = await timed(() => adminTask(bench, tool, "gardener"));
    runs.push({ ms, ...tool.tally });
    assert.deepEqual(
      await bench.django.query(
        "select first_name, email, is_staff from auth_user where username = 'gardener'",
      ),
      [{ first_name: "Test", email: "test@example.com", is_staff: 1 }],
    );
    yield;
  }
  const [taskTime, taskCalls, taskCharacters] = ["ms", "calls", "characters"].map((key) =>
    median(runs.map((run) => run[key])),
  );
  return { taskTime, taskCalls, taskCharacters };
}

/** Work that is done in one turn. */
const whole = (work) =>
  async function* (bench, tool) {
    const figures = await work(bench, tool);
    yield;
    return figures;
  };

export const SHARED_WORK = {
  click: whole(click),
  pausedClick: whole(pausedClick),
  realClick,
  corpus,
  large: whole(large),
  small: whole(small),
  admin,
};
