// A Streamlit dashboard, worked in a covered window and judged by what its Python holds.

import assert from "node:assert/strict";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { startStreamlit } from "../../support/apps/streamlit.js";
import { eventually, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const app = await startStreamlit(rig);

const named = (role, name) => ["--role", role, "--name", name];
const holds = (key, expected) => eventually(async () => (await app.state())[key], expected);

async function open() {
  const agent = await plainAgent(rig);
  await agent("navigate", app.url);
  await agent("wait", ...named("textbox", "Ask the gardener"), "--timeout", "90s");
  await agent("wait", "--text", "Stock", "--stable", "1s");
  return agent;
}

test("set the sliders, choose from the lists, and read the data frame", async () => {
  const agent = await open();
  await agent("fill", ...named("slider", "Packets"), "--value", "135");
  await agent("fill", ...named("slider", "Price — end"), "--value", "4.75");
  await agent("fill", ...named("slider", "Size"), "--value", "Large");
  await agent("select", ...named("combobox", "Varieties"), "--option", "Leek", "--option", "Okra");
  await agent("select", ...named("combobox", "Bed"), "--option", "Bed 250");
  const chosen = {
    packets: 135,
    price: [2, 4.75],
    size: "Large",
    varieties: ["Leek", "Okra"],
    bed: "Bed 250",
  };
  await eventually(app.state, { ...chosen, rows: [] });

  await agent("wait", "--stable", "1s");
  assert.match(await agent("read", "--table"), /Kale,135\nLeek,142\nChard,149\nOkra,156\nBeet,163/);
  await agent("click", await agent.knownRef("canvas"), "--x", "16", "--y", "88");
  await holds("rows", [1]);
});

test("ask in the chat, and read the whole of the streamed reply", async () => {
  const agent = await open();
  await agent("fill", ...named("textbox", "Ask the gardener"), "--value", "When do I sow kale?");
  await agent("press", "Enter");
  await agent("wait", "--stable", "2s");
  const page = await agent("read");
  await holds("question", "When do I sow kale?");
  assert.ok(page.includes((await app.state()).reply), page);
});
