// `type` and `press --repeat` give what real keys give.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig, until } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server, person } = rig;

/** Ways in which a sheet opens an editor for the first key. */
const OPENERS = {
  "puts the key in, and focuses in a timer": "f.value = key; setTimeout(() => f.focus())",
  "puts the key in, cancels it and focuses": "f.value = key; event.preventDefault(); f.focus()",
  "focuses at once, and lets the key land": "f.focus()",
  "puts the key in, and focuses in a frame": "f.value = key; requestAnimationFrame(() => f.focus())",
};

for (const [name, opener] of Object.entries(OPENERS)) {
  test(`a page that ${name} gets the same from type as from a person`, async () => {
    await rig.stopTyping();
    const url = server.page(`<p>Sheet</p><input id=f hidden><script>
      onclick = () => report("clicked");
      onkeydown = (event) => {
        const { key } = event;
        if (key === "Enter") report("cell", f.value);
        else if (key.length === 1 && f.hidden) { f.hidden = false; ${opener} }
      };
      f.onfocus = () => report("editing");
    </script>`);
    await person.openTab(url);
    await until(() => person.click(300, 400).then(() => server.reports("clicked").length));
    await person.type("H");
    await server.reported("editing");
    await person.type("ello");
    await person.press("Return");
    // A busy browser may run a timer or a frame between a real key's events, and then the key lands a second time.
    const mayDouble = /setTimeout|AnimationFrame/.test(opener);
    await server.reported("cell", (cell) => cell === "Hello" || (mayDouble && cell === "HHello"));

    const agent = await rig.session(url);
    await agent("type", "--value", "Hello\n");
    await until(() => server.reports("cell").length === 2);
    assert.equal(server.reports("cell")[1], "Hello");
  });
}

test("each key has its events in order, and follows focus from box to box", async () => {
  const agent = await rig.session(
    server.page(`<input id=a maxlength=2><input id=b maxlength=2><script>
      const seen = [];
      for (const type of ["keydown", "keypress", "beforeinput", "input", "keyup"])
        addEventListener(type, (event) => seen.push(type + " " + event.target.id));
      a.oninput = () => a.value.length === 2 && setTimeout(() => b.focus());
      b.onkeyup = () => report("boxes", [a.value, b.value, seen.slice(0, 5)]);
    </script>`),
  );
  await agent("type", "#a", "--value", "1234");
  await server.reported("boxes", [
    "12",
    "34",
    ["keydown a", "keypress a", "beforeinput a", "input a", "keyup a"],
  ]);
});

test("when time runs out, the error says how many characters went in", async () => {
  const agent = await rig.session(
    server.page(`<textarea id=t></textarea><script>
      t.oninput = () => { for (const end = Date.now() + 30; Date.now() < end; ); report("length", t.value.length) };
    </script>`),
  );
  const error = await agent.fails(
    "deadline_exceeded",
    "type",
    "#t",
    "--value",
    "k".repeat(900),
    "--timeout",
    "4s",
  );
  const [, atLeast, count] = error.message.match(/after (at least )?(\d+) of 900 characters were typed/);
  assert.equal(error.data.effect_state === "none", false);
  const held = Number(await agent.json("evaluate", "t.value.length").then((it) => it.value));
  assert.ok(atLeast ? held >= count : held === Number(count), `${held} went in, and ${error.message}`);
});

test("press --repeat sends whole presses, and refuses a count out of range", async () => {
  const agent = await rig.session(
    server.page(`<input type=range id=r max=200 value=0 oninput="report('r', value)">
      <button id=b onclick="report('pressed', ++window.times)">More</button><script>times = 0</script>`),
  );
  assert.match(await agent("press", "ArrowRight", "#r", "--repeat", 42), /repeat=42/);
  await server.reported("r", "42");
  await agent("press", "Enter", "#b", "--repeat", 3);
  await server.reported("pressed", 3);
  for (const times of [0, 1001]) await agent.fails("invalid_argument", "press", "a", "--repeat", times);
});
