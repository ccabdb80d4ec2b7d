// What stands in for the name of a control that has none.

import test from "node:test";
import { startRig } from "../../support/index.js";
import { shows } from "./lines.js";

const rig = await startRig({ covered: true });

test("a field is known by the text that a person reads beside it", async () => {
  const agent = await shows(
    rig,
    `<div style="display: flex"><div><input type=checkbox name=a></div><div>Buy milk powder</div></div>
    <div onclick=""><input type=checkbox name=b onchange="report('ticked')"> Buy milk</div>
    <div style="display: flex"><div>Alerts</div><div><input type=checkbox name=c></div></div>
    <p><input type=checkbox> I accept <b>all</b> the <a href=#t>terms</a></p>
    <p>Volume <span>30</span> <input type=range value=30></p>
    <div>Town${"<div>".repeat(12)}<input data-value=Ely value=Ely>${"</div>".repeat(12)}</div>`,
    [
      "@e checkbox [hint: Buy milk powder]",
      '"Buy milk powder"',
      '@e clickable "Buy milk"',
      "  @e checkbox [hint: Buy milk]",
      '"Alerts"',
      "@e checkbox [hint: Alerts]",
      "@e checkbox [hint: I accept all the terms]",
      '"I accept all the"',
      '@e link "terms"',
      '"Volume 30"',
      '@e slider [hint: Volume] [range 0..100] ="30"',
      '"Town"',
      '@e textbox [hint: Town] [filled] ="Ely"',
    ],
  );
  await agent("click", "--role", "checkbox", "--name", "Buy milk");
  await rig.server.reported("ticked");
});

test("a row's unnamed button says which row it is in, though it has no twin", async () => {
  await shows(
    rig,
    `<ul><li>Leek <button id=del-1></button><li>Kale <button id=del-2></button><li>Bean <button>×</button></ul>
    <div><div class=task>Dig <button class=destroy></button></div><div class=task>Sow</div></div>`,
    [
      '"Leek"',
      "@e button [ctx: Leek] [hint: del-1]",
      '"Kale"',
      "@e button [ctx: Kale] [hint: del-2]",
      '"Bean"',
      '@e button "×" [ctx: Bean]',
      '"Dig"',
      "@e button [ctx: Dig] [hint: destroy]",
      '"Sow"',
    ],
  );
});
