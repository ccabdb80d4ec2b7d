// WordPress's block editor, worked in a covered window and judged by its database.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { startWordPress } from "../../support/apps/wordpress.js";
import { eventually, findRef, refs, startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";

const rig = await startRig({ covered: true });
const wordpress = await startWordPress();
const MAP = wordpress.url("/map");
const SENTENCE = `<p>We open on <strong>Saturday</strong>. See <a href="${MAP}">the map</a> first.</p>`;

/** A signed-in session that counts its calls from here on. */
async function signedIn() {
  const session = await plainAgent(rig);
  if ((await session("navigate", wordpress.url("/wp-admin/profile.php"))).includes("wp-login.php")) {
    await session("fill", "--label", "Username or Email Address", "--value", wordpress.account.username);
    await session("fill", "--label", "Password", "--value", wordpress.account.password);
    await session("press", "Enter");
  }
  const printed = [];
  const agent = async (...args) => printed[printed.push(await session(...args)) - 1];
  return { agent, printed, recall: session.recall };
}

const post = (title) => wordpress.ask(`get_page_by_title('${title}', ARRAY_A, 'post')`);
const blocks = async (title) => (await post(title)).post_content.replace(/<!--.*?-->|\n/g, "");
const button = (name) => ["--role", "button", "--name", name];

test("write and publish a post in at most 20 calls", async (t) => {
  const picture = path.join(rig.dir, "bed.png");
  await output("convert", ["-size", "120x80", "xc:green", picture]);
  const { agent, printed } = await signedIn();
  await agent("navigate", wordpress.url("/wp-admin/post-new.php"));
  await agent("click", ...button("Close dialog"), "--timeout", "30s");
  await agent("fill", "--label", "Add title", "--value", "Open day");
  await agent(
    "type",
    "--value",
    "\n## When to come\nWe open on Saturday. See the map first.\n* Boots\nGloves\n\n/image",
  );
  await agent("upload", findRef(await agent("press", "Enter"), "button", "Upload"), "--file", picture);
  await agent("select-text", "--text", "Saturday");
  await agent("press", "Ctrl+B");
  await agent("select-text", "--text", "the map");
  await agent("press", "Ctrl+K");
  await agent("type", "--value", `${MAP}\n`);
  const tabs = await agent("observe", "--interactive");
  const tags = await agent(
    "click",
    findRef(await agent("click", findRef(tabs, "button", "Post")), "button", "Tags"),
  );
  await agent("type", findRef(tags, "combobox", /tag/i), "--value", "open day,kale,");
  const panel = await agent("click", ...button("Publish"));
  const publish = refs(panel).findLast(({ name }) => name === "Publish").ref;
  await agent("click", publish, "--expect", "text=is now live");

  t.diagnostic(`${printed.length} calls, ${printed.join("").length} characters`);
  assert.ok(printed.length <= 20);
  const { ID, post_status } = await post("Open day");
  assert.equal(post_status, "publish");
  const [text, image] = (await blocks("Open day")).split("<figure");
  assert.equal(text, `<h2>When to come</h2>${SENTENCE}<ul><li>Boots</li><li>Gloves</li></ul>`);
  assert.equal((await fetch(image.match(/src="(http.*?bed\.png)"/)[1])).status, 200);
  assert.deepEqual(await wordpress.ask(`wp_get_post_tags(${ID}, ['fields' => 'names'])`), [
    "kale",
    "open day",
  ]);
});

test("change one word in two calls, and paste more blocks", async () => {
  const content = `<!-- wp:paragraph -->${SENTENCE}<!-- /wp:paragraph -->`;
  const id = await wordpress.ask(
    `wp_insert_post(['post_title' => 'Hours', 'post_status' => 'publish', 'post_content' => '${content}'])`,
  );
  const { agent, recall } = await signedIn();
  await agent("navigate", wordpress.url(`/wp-admin/post.php?post=${id}&action=edit`));
  await agent("wait", "--text", "Saturday");
  const page = await recall((text) => /Saturday|Close dialog/.test(text) && text);
  if (page.includes("Close dialog")) await agent("click", ...button("Close dialog"));

  await agent("fill", "--replace", "Saturday", "--value", "Sunday");
  await agent("click", ...button("Update"));
  const changed = SENTENCE.replace("Saturday", "Sunday");
  await eventually(() => blocks("Hours"), changed);

  await agent("fill", "--replace", "the map", "--value", "our plan");
  await agent("select-text", "--text", "first.", "--caret", "after");
  await agent("press", "Enter");
  const more = "<h2>Bring</h2><ul><li><em>Stout</em> boots</li><li>Gloves</li></ul>";
  await agent("paste", "--html", more);
  await agent("click", ...button("Update"));
  await eventually(() => blocks("Hours"), changed.replace("the map", "our plan") + more);
});

test("reorder a menu", async () => {
  const menu = await wordpress.ask("wp_create_nav_menu('Top')");
  for (const title of ["Beds", "Seeds", "Tools"]) {
    const item = `['menu-item-title' => '${title}', 'menu-item-url' => '/', 'menu-item-status' => 'publish']`;
    await wordpress.ask(`wp_update_nav_menu_item(${menu}, 0, ${item})`);
  }
  const { agent, recall } = await signedIn();
  await agent("navigate", wordpress.url(`/wp-admin/nav-menus.php?menu=${menu}`));
  const handle = (title) =>
    recall((text) => refs(text).find(({ role, line }) => role === "draggable" && line.includes(title)).ref);
  await agent("drag", await handle("Tools"), await handle("Beds"));
  await agent("click", ...button("Save Menu"));
  assert.deepEqual(await wordpress.ask(`array_column(wp_get_nav_menu_items(${menu}), 'title')`), [
    "Tools",
    "Beds",
    "Seeds",
  ]);
});
