// Carries out the rig's `chrome.*` calls. Each poll delivers the last answer and brings the next call.

const POLL_MS = 10_000;

async function carryOut({ id, api, method, args }) {
  try {
    return { id, value: await (globalThis.browser ?? chrome)[api][method](...args) };
  } catch (error) {
    return { id, error: error.message };
  }
}

async function poll(url, answer) {
  const signal = AbortSignal.timeout(POLL_MS);
  return (await fetch(url, { method: "POST", body: JSON.stringify(answer), signal })).json();
}

async function serve() {
  const { url } = await (await fetch("rig.json")).json();
  let answer = {};
  for (;;) {
    const call = await poll(url, answer).catch(() => null);
    if (call && call.id !== answer.id) answer = await carryOut(call);
  }
}

// An alarm keeps the worker alive, which a pending fetch does not, and starts it again if Chrome stops it.
chrome.alarms.onAlarm.addListener(() => {});
chrome.alarms.create({ periodInMinutes: 0.2 });
serve();
