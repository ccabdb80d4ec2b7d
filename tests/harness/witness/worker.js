// Carries out the rig's `chrome.*` calls. Each poll delivers the last answer and brings the next call.

async function carryOut({ api, method, args }) {
  try {
    return { value: await chrome[api][method](...args) };
  } catch (error) {
    return { error: error.message };
  }
}

async function serve() {
  const { url } = await (await fetch("rig.json")).json();
  let answer = {};
  for (;;) {
    const response = await fetch(url, { method: "POST", body: JSON.stringify(answer) }).catch(() => null);
    if (response) answer = await carryOut(await response.json());
  }
}

// Calling an API keeps the worker alive; a pending fetch does not.
setInterval(chrome.runtime.getPlatformInfo, 10_000);
serve();
