// The port by which the worker calls this probe, once it has found it. See static/bridge/probe-calls.js.

import { lease } from "./lease.js";

const MAX_POSTED_CHARS = 200_000;

/** By the id of their call, until the worker fetches them. @type {Map<string, string>} */
const longAnswers = new Map();

/** @param {string} id */
export function takeLongAnswer(id) {
  const answer = longAnswers.get(id);
  longAnswers.delete(id);
  return answer ?? "";
}

/** @param {(session: string, operation: string, request: string) => Promise<string>} answerWorker */
export function answerByPort(answerWorker) {
  /** @param {chrome.runtime.Port} port */
  const serve = (port) => {
    let [running, isOpen] = [0, true];
    const closeIfOver = () =>
      lease.signal.aborted && running === 0 && isOpen && chrome.runtime?.id && port.disconnect();
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      isOpen = false;
    });
    port.onMessage.addListener(async (/** @type {[number, string, string, string]} */ [id, ...call]) => {
      running++;
      const answer = await answerWorker(...call);
      running--;
      if (!isOpen) return;
      if (answer.length > MAX_POSTED_CHARS) longAnswers.set(`${id}`, answer);
      port.postMessage([id, longAnswers.has(`${id}`) ? null : answer]);
      closeIfOver();
    });
    lease.signal.addEventListener("abort", closeIfOver);
  };
  chrome.runtime.onConnect.addListener(serve);
  lease.signal.addEventListener(
    "abort",
    () => chrome.runtime?.id && chrome.runtime.onConnect.removeListener(serve),
  );
}
