// Hiding the agent's page. On X11, Firefox does not notice that a window is covered.

import { isFirefox } from "../browser/browser.js";
import { until } from "../until.js";

/** Waits until the page of a covered session runs on a simulated clock. */
export async function untilHidden(rig, agent) {
  if (isFirefox) await rig.witness.windows.update(agent.windowId, { state: "minimized" });
  await until(async () => (await agent.json("observe")).rung === 2);
}

/** Runs `work` while another tab is in front of the agent's. */
export async function whileBehind(rig, agent, work) {
  const { id, windowId } = await rig.witness.tabs.get(await agent.currentTab());
  const front = await rig.witness.tabs.create({ windowId, url: "about:blank" });
  try {
    return await work();
  } finally {
    await rig.witness.tabs.update(id, { active: true });
    await rig.witness.tabs.remove(front.id);
  }
}
