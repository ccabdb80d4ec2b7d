// The person making a recording: `record start`, and real clicks on elements that are named, not placed.

import { until } from "../until.js";

/** Starts `record start ARGS…`. With `consent`, the person first allows the loan that it asks for. */
export async function startRecording(rig, args, { consent = false } = {}) {
  const { person, witness } = rig;
  await rig.stopTyping();
  const call = rig.bsk.start("record", "start", ...args);
  const watcher = rig.bsk.with({ env: { BSK_SESSION: "recording" } });
  const group = async () => (await witness.tabGroups.query({})).find(({ title }) => /Recording/.test(title));
  let begun;
  const beginning = until(group, { what: "the recording to begin" }).then((found) => (begun = found));
  if (consent) {
    await person.allow({
      get running() {
        return !begun;
      },
    });
  }
  const { windowId } = await beginning;
  await until(async () => (await person.focusedWindow()) === windowId, { what: "the window to have focus" });

  /** The middle of an element on the screen, in the tab that has the keyboard. */
  async function pointOf(...target) {
    const look = async () => {
      const [tab] = await witness.tabs.query({ active: true, windowId: await person.focusedWindow() });
      const found = await watcher.json("inspect", "--tab-id", tab.id, ...target);
      return tab.status === "complete" && found.in_viewport && { tab, ...found.box };
    };
    const { tab, x, y, width, height } = await until(look, { what: `${target}` });
    const window = await witness.windows.get(tab.windowId);
    const border = (window.width - tab.width) / 2;
    const top = window.top + window.height - tab.height - border;
    return [window.left + border + x + width / 2, top + y + height / 2].map(Math.round);
  }
  const click = async (...target) => person.click(...(await pointOf(...target)));
  return {
    call,
    windowId,
    watcher,
    pointOf,
    click,
    async fill(label, text) {
      await click("--label", label);
      await person.type(text);
    },
  };
}
