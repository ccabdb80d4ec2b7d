// Gitea, worked in a covered window and judged by its API.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { startGitea } from "../../support/apps/gitea.js";
import { findRef, refs, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const gitea = await startGitea();
const { username, password } = gitea.account;

/** A session on a page, signed in through the form if the profile is not yet. */
async function open(pathname) {
  const agent = await plainAgent(rig);
  if ((await agent("navigate", gitea.url("/user/login"))).includes("/user/login")) {
    await agent("fill", "--label", "Username or Email Address", "--value", username);
    await agent("fill", "--label", "Password", "--value", password);
    await agent("click", "--role", "button", "--name", "Sign In");
  }
  await agent("navigate", gitea.url(pathname));
  return agent;
}

async function newRepository(name) {
  await gitea.api("/user/repos", { name, auto_init: true, issue_labels: "Default" });
  return `/${username}/${name}`;
}

const fileText = async (repository, file) =>
  Buffer.from((await gitea.api(`/repos${repository}/contents/${file}`)).content, "base64").toString();

test("create a private repository with a licence", async (t) => {
  const agent = await open("/");
  const form = await agent("click", await agent.knownRef("link", "New Repository"));
  await agent("fill", findRef(form, "textbox", /^Repository Name/), "--value", "beds");
  await agent("check", findRef(form, "checkbox", /private/));
  await agent("fill", findRef(form, "textbox", "Description"), "--value", "What grows where");
  await agent("select", "--label", "License", "--value", "MIT");
  await agent("check", "--label", "Initialize Repository");
  await agent("click", "--role", "button", "--name", "Create Repository");

  const repository = await gitea.api(`/repos/${username}/beds`);
  assert.deepEqual([repository.private, repository.description], [true, "What grows where"]);
  assert.match(await fileText(`/${username}/beds`, "LICENSE"), /^MIT License/);
  await agent.checkPicture(t, "gitea repository");
});

test("read an indented file in Monaco, change it and commit", async () => {
  const repository = await newRepository("sowing");
  const source = 'def sow(bed):\n    if bed.is_free():\n        bed.plant("kale")\n\n    return bed\n';
  await gitea.api(`/repos${repository}/contents/sow.py`, { content: btoa(source) });
  const agent = await open(`${repository}/src/branch/main/sow.py`);
  await agent("click", await agent.knownRef("link", "Edit File"));
  await agent("wait", "--text", "return bed");
  const page = await agent("observe");
  assert.match(page, /\| {9}bed\.plant\("kale"\)/);
  assert.doesNotMatch(page, /"Editor content" \[empty\]/);

  const changed = source.replace('"kale")', '"leek")\n        bed.water(litres=[2, 3])');
  await agent("fill", findRef(page, "textbox", "Editor content"), "--value", changed);
  await agent("fill", findRef(page, "textbox", "Update sow.py"), "--value", "Sow leeks");
  await agent("click", findRef(page, "button", "Commit Changes"));

  assert.equal(await fileText(repository, "sow.py"), changed);
  const [latest] = await gitea.api(`/repos${repository}/commits`);
  assert.equal(latest.commit.message.trim(), "Sow leeks");
});

test("open an issue with a label and an attachment, and give it a due date", async (t) => {
  const repository = await newRepository("pests");
  const tally = "Monday: 4 slugs\nTuesday: 11\n";
  await writeFile(path.join(rig.dir, "tally.txt"), tally);
  const agent = await open(`${repository}/issues`);
  const form = await agent("click", await agent.knownRef("link", "New Issue"));
  await agent("fill", findRef(form, "textbox", "Title"), "--value", "Slugs in the kale");
  await agent("fill", findRef(form, "textbox", "Leave a comment"), "--value", "Seen in:\n- bed 1\n- bed 2");
  const labels = await agent("click", refs(form).find(({ line }) => line.includes('="Labels"')).ref);
  await agent("click", findRef(labels, "link", /^bug/));
  await agent("upload", findRef(form, "button", /^Drop files/), "--file", "tally.txt");
  await agent("wait", "--text", "Copy link");
  await agent("click", findRef(form, "button", "Create Issue"));

  const date = await agent.recall((text) => refs(text).find(({ line }) => line.includes("[type=date]")));
  await agent("fill", date.ref, "--value", "2031-03-14");
  await agent("press", "Enter");

  const issue = await gitea.api(`/repos${repository}/issues/1`);
  assert.equal(issue.title, "Slugs in the kale");
  assert.deepEqual(issue.body.split(/\r?\n/), ["Seen in:", "- bed 1", "- bed 2"]);
  assert.deepEqual(
    issue.labels.map(({ name }) => name),
    ["bug"],
  );
  assert.match(issue.due_date, /^2031-03-14/);
  assert.deepEqual(
    issue.assets.map(({ name }) => name),
    ["tally.txt"],
  );
  assert.equal(await (await fetch(issue.assets[0].browser_download_url)).text(), tally);
  await agent.checkPicture(t, "gitea issue");
});

test("copy a file with the page's own button, and paste it", async () => {
  const repository = await newRepository("copied");
  const agent = await open(`${repository}/src/branch/main/README.md?display=source`);
  assert.match(
    await agent("click", await agent.knownRef("clickable", "Copy content")),
    /\ncopied: "# copied/,
  );
  await agent("navigate", gitea.url(`${repository}/issues/new`));
  await agent("fill", await agent.knownRef("textbox", /^Title/), "--value", "Pasted");
  await agent("press", "Ctrl+V", await agent.knownRef("textbox", /^Leave a comment/));
  await agent("click", "--role", "button", "--name", "Create Issue");
  assert.equal((await gitea.api(`/repos${repository}/issues/1`)).body.trim(), "# copied");
});
