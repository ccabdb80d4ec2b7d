// Holds back the body of an answer, and then hands it on unchanged.
//
// A filter can be suspended instead, but Firefox then drops the whole body now and then, and never ends an empty one.

// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts of the bridge use these

/**
 * @typedef {object} HeldBytes
 * @property {() => void} passOn Hands on what has come, and the rest as it comes.
 * @property {() => void} letGo Hands on what has come, and leaves the rest to the browser, as befits a file.
 */

/**
 * @param {string} requestId Its request must be waiting for a listener.
 * @param {{ onStart: () => void, onError: () => void }} listeners
 * @returns {HeldBytes}
 */
function holdBytes(requestId, { onStart, onError }) {
  const filter = /** @type {any} */ (chrome.webRequest).filterResponseData(requestId);
  /** @type {ArrayBuffer[]} */
  const chunks = [];
  /** @type {"hold" | "pass on" | "let go"} */
  let course = "hold";

  function advance() {
    const isFinished = filter.status === "finishedtransferringdata";
    if (course === "hold" || !(isFinished || filter.status === "transferringdata")) return;
    for (const chunk of chunks.splice(0)) filter.write(chunk);
    if (isFinished || course === "let go") filter.disconnect();
  }

  filter.onstart = () => {
    onStart();
    advance();
  };
  filter.ondata = (/** @type {{ data: ArrayBuffer }} */ { data }) => {
    chunks.push(data);
    advance();
  };
  filter.onstop = advance;
  filter.onerror = onError;
  const take = (/** @type {typeof course} */ next) => () => {
    course = next;
    advance();
  };
  return { passOn: take("pass on"), letGo: take("let go") };
}
