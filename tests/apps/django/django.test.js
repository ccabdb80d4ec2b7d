// Django's stock admin site, worked in a covered window and judged by its database.

import assert from "node:assert/strict";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { startDjango } from "../../support/apps/django.js";
import { isFirefox, refs, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const django = await startDjango(rig);

/** A session on an admin page, signed in through the form if the profile is not yet. */
async function openAdmin(pathname) {
  const agent = await plainAgent(rig);
  if ((await agent("navigate", django.url(pathname))).includes("/login/")) {
    await agent("fill", "--label", "Username:", "--value", django.admin.username);
    await agent("fill", "--label", "Password:", "--value", django.admin.password);
    assert.ok((await agent("press", "Enter")).includes(`navigated: ${django.url(pathname)}\n`));
  }
  return agent;
}

/** Finds the ref of a control that is told from its twins by its context. */
const within = (context, wanted) => (text) =>
  refs(text).find(({ line }) => line.includes(`[ctx: ${context}`) && line.includes(wanted)).ref;

const column = async (sql, ...parameters) => (await django.query(sql, ...parameters)).flatMap(Object.values);

test("sign in", async () => {
  const agent = await openAdmin("/admin/");
  await agent.says(/Site administration/);
  assert.deepEqual(await column("select username from auth_user where last_login is not null"), ["admin"]);
});

test("add a user, after reading why the first try was refused", async (t) => {
  const agent = await openAdmin("/admin/auth/user/");
  await agent("click", await agent.knownRef("link", /^add user$/i));
  const save = async (password, confirmation) => {
    await agent("fill", await agent.knownRef("textbox", /^Username/), "--value", "gardener");
    await agent("fill", await agent.knownRef("textbox", /^Password:/), "--value", password);
    await agent("fill", await agent.knownRef("textbox", /^Password confirmation/), "--value", confirmation);
    await agent("click", await agent.knownRef("button", /^save$/i));
  };
  const gardeners = () => column("select count(*) from auth_user where username = 'gardener'");
  await save("radish-row-77", "radish-row-78");
  await agent.says(/password fields didn.t match/);
  assert.deepEqual(await gardeners(), [0]);
  await save("radish-row-77", "radish-row-77");
  await agent.says(/was added successfully/);
  assert.deepEqual(await gardeners(), [1]);
  await agent.checkPicture(t, "django");
});

test("set groups in the two-pane picker, with a checkbox and a date", async () => {
  const id = await django.shell(`
for name in ["Composters", "Sowers", "Weeders"]: Group.objects.create(name=name)
print(User.objects.create(username="helper").id)`);
  const agent = await openAdmin(`/admin/auth/user/${id}/change/`);
  await agent(
    "select",
    await agent.knownRef("listbox", /^Available groups/, "snapshot"),
    "--value",
    "Composters",
    "--value",
    "Weeders",
  );
  await agent("click", await agent.knownRef("button", /^Choose selected groups/));
  await agent("check", await agent.knownRef("checkbox", "Staff status", "snapshot"));
  await agent(
    "fill",
    await agent.recall(within("Date joined", "hint: Date"), "snapshot"),
    "--value",
    "2026-03-14",
  );
  await agent("click", await agent.knownRef("button", /^save$/i, "snapshot"));

  const groups =
    "select name from auth_group g join auth_user_groups on group_id = g.id where user_id = ? order by 1";
  assert.deepEqual(await column(groups, id), ["Composters", "Weeders"]);
  assert.deepEqual(await column("select is_staff, date(date_joined) from auth_user where id = ?", id), [
    1,
    "2026-03-14",
  ]);
});

test("add a group through the + popup", async () => {
  const id = await django.shell(`print(User.objects.create(username="joiner").id)`);
  const agent = await openAdmin(`/admin/auth/user/${id}/change/`);
  // Chrome focuses a popup for a moment, whatever we do.
  await rig.stopTyping();
  const opened = await agent("click", await agent.knownRef("link", /^Add another group/));
  await agent("tab", "select", /^new tab: \D*(\d+)/m.exec(opened)[1]);
  await agent("fill", "--label", "Name:", "--value", "Pruners");
  await agent("click", "--role", "button", "--name", "Save");
  if (isFirefox) {
    // Its stand-in for a blocked popup cannot tell the form, and the result has said so.
    assert.match(opened, /blocked a popup.*no window\.opener/);
    await agent("tab", "select", /\btab=(\d+)/.exec(opened)[1]);
    await agent("navigate", django.url(`/admin/auth/user/${id}/change/`));
    await agent(
      "select",
      await agent.knownRef("listbox", /^Available groups/, "snapshot"),
      "--value",
      "Pruners",
    );
    await agent("click", await agent.knownRef("button", /^Choose selected groups/));
  } else {
    await agent("wait", "--role", "option", "--name", "Pruners");
  }
  await agent("click", await agent.knownRef("button", /^save$/i));
  const groups = "select name from auth_group g join auth_user_groups on group_id = g.id where user_id = ?";
  assert.deepEqual(await column(groups, id), ["Pruners"]);
});

test("filter and search a list, then delete what is left in bulk", async () => {
  await django.shell(`
for n in range(42): User.objects.create(username=f"plot{n:02}", is_active=n % 2 == 0)
User.objects.create(username="retired", is_active=False)`);
  const agent = await openAdmin("/admin/auth/user/");
  await agent("click", await agent.recall(within("By active", 'link "No"')));
  await agent("fill", await agent.knownRef("textbox", /^Search/), "--value", "plot");
  await agent("press", "Enter");

  await agent.says(/21 results/, "snapshot");
  await agent("check", await agent.knownRef("checkbox", /^Select all objects/, "snapshot"));
  await agent(
    "select",
    await agent.knownRef("combobox", /^Action/, "snapshot"),
    "--value",
    "Delete selected users",
  );
  await agent("click", await agent.knownRef("button", "Go", "snapshot"));
  await agent("click", await agent.knownRef("button", /^Yes, I.m sure/));
  await agent.says(/Successfully deleted 21 users/);

  assert.deepEqual(
    await column("select count(*), min(is_active) from auth_user where username like 'plot%'"),
    [21, 1],
  );
  assert.deepEqual(await column("select username from auth_user where not is_active"), ["retired"]);
});
