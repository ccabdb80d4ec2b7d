// The person goes on typing in their own window while the agent works.

import { eventually, until } from "../until.js";

const LINE = "the quick brown fox ";
// The title counts the keys, since a beacon for each would overrun the browser's quota.
const PAD = `<textarea style="width: 95vw; height: 90vh" onclick="document.title = 0" oninput="document.title = value.length"></textarea>`;

/** Starts typing in the person's first tab. The returned function stops, and checks that no key was lost. */
export async function keepTyping({ person, server, witness }) {
  await person.goTo(person.firstTabId, server.page(PAD));
  const arrived = async () => Number((await witness.tabs.get(person.firstTabId)).title);
  await until(async () => (await arrived()) === 0 || void (await person.click(200, 300)), { every: 200 });
  let [typed, going] = [0, true];
  const typing = (async () => {
    for (; going; typed += LINE.length) await person.type(LINE, { delayMs: 120 });
  })();
  return async () => {
    going = false;
    await typing;
    await eventually(arrived, typed);
  };
}
