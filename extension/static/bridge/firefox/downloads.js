// Downloads in Firefox, which tells neither a download's tab, nor its redirects, nor the name that its server gave it.

// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts of the bridge use these

/** A download counts as begun when its answer came, even if the person is then asked where to put it. */
const ANSWER_TO_START_MS = 3000;
const PROOF_REPEAT_MS = 2500;
/** Firefox shows a file that it can read this soon after it has all of it. */
const SHOWING_MS = 3000;
const MAX_REMEMBERED = 256;

/**
 * The answers to leased tabs' frames that have not become pages.
 * @type {Set<{ tabId: number, frameId: number, url: string, at: number, naming?: string, provenAt?: number }>}
 */
const possibleFiles = new Set();
/** What the answers to our own downloads said, by id. @type {Map<number, { finalUrl: string, name?: string }>} */
const ownDownloads = new Map();
/** The addresses on disk of leased tabs' downloads that Firefox may yet show, by id. @type {Map<number, string>} */
const showableFiles = new Map();

/** @param {Set<any> | Map<any, any>} all */
function dropOldest(all) {
  if (all.size > MAX_REMEMBERED) all.delete(all.keys().next().value);
}

/** @param {any} answer To a frame, or to a link with a `download` attribute. */
function notePossibleFile(answer) {
  const { tabId, frameId, url } = answer;
  const naming = headerOf(answer, "content-disposition");
  // A link's answer that passed for a navigation's would hide how long ago the link was followed.
  const isLink = !navigatingFrame(answer);
  if (!isLink) emitLead(tabId, "NavigationAnswered", url, naming);
  const file = { tabId, frameId, url: abridged(url), at: Date.now(), naming: isLink ? naming : undefined };
  dropOldest(possibleFiles.add(file));
}

navigationListeners.push((name, { tabId, frameId, error }) => {
  const file = [...possibleFiles].findLast((it) => it.tabId === tabId && it.frameId === frameId);
  if (!file || file.provenAt) return;
  if (name === "NavigationCommitted") possibleFiles.delete(file);
  if (name !== "NavigationFailed" || error !== ABORTED || Date.now() > file.at + ANSWER_TO_START_MS) return;
  file.provenAt = Date.now();
  emitLead(tabId, "NavigationDropped", file.url);
});

/** The links that leased tabs have just followed. @type {Set<string>} */
const followedLinks = new Set();
chrome.runtime.onMessage.addListener((message, { tab }) => {
  if (typeof message?.downloadLink !== "string" || !responseListeners.has(tab?.id ?? 0)) return false;
  if (message.downloadLink.startsWith("blob:")) dropOldest(followedLinks.add(message.downloadLink));
  return false;
});

globalThis.onDownloadCreated = ({ id, url, filename, startTime }) => {
  const isNear = (/** @type {number} */ at) => Math.abs(Date.parse(startTime) - at) < ANSWER_TO_START_MS;
  const file = [...possibleFiles].find((it) => it.url === abridged(url) && isNear(it.at));
  if (file || followedLinks.delete(url)) dropOldest(showableFiles.set(id, filename.replaceAll("\\", "/")));
  if (!file) return;
  possibleFiles.delete(file);
  if (Date.now() > (file.provenAt ?? 0) + PROOF_REPEAT_MS)
    emitLead(file.tabId, "LinkAnswered", file.url, file.naming);
  waitingDocuments.get(`${file.tabId} ${file.frameId}`)?.release();
};

chrome.downloads.onChanged.addListener(({ id, state }) => {
  if (state && showableFiles.has(id)) setTimeout(() => showableFiles.delete(id), SHOWING_MS);
});

// Firefox opens a downloaded PDF in a tab of the window that was used last, which may be the person's.
navigationListeners.push((name, { tabId, frameId, url }) => {
  if (name !== "NavigationStarted" || frameId !== 0 || !url.startsWith("file:") || !isNewTab(tabId)) return;
  const path = decodeURIComponent(new URL(url).pathname);
  const [id] = [...showableFiles].find(([, file]) => path.endsWith(file)) ?? [];
  if (id && showableFiles.delete(id)) chrome.tabs.remove(tabId).catch(() => {});
});

/** @type {Set<number>} */
const newTabs = new Set();
const isNewTab = (/** @type {number} */ tabId) => newTabs.has(tabId);
chrome.tabs.onCreated.addListener(({ id = 0 }) => {
  if (showableFiles.size === 0) return;
  newTabs.add(id);
  setTimeout(() => newTabs.delete(id), SHOWING_MS);
});

/**
 * The name that an answer gives its file, without any folder.
 * @param {any} answer
 */
function nameIn(answer) {
  const disposition = headerOf(answer, "content-disposition") ?? "";
  const encoded = /filename\*\s*=\s*utf-8'[^']*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename\s*=\s*(?:"((?:\\.|[^"])*)"|([^;]+))/i.exec(disposition) ?? [];
  const given = encoded ?? quoted?.replace(/\\(.)/g, "$1") ?? bare;
  const name = given ?? new URL(answer.url).pathname.split("/").pop() ?? "";
  const decoded = new URLSearchParams(`=${name.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";
  return decoded.replace(/[\p{C}/\\:*?"<>|]/gu, "_").replace(/^[.\s]+|[.\s]+$/g, "") || undefined;
}

/**
 * The headers that give an attachment a shorter name, if Firefox would fail to save it under its own.
 * @param {any} answer
 */
function withShorterName(answer) {
  const name = (isAttachment(answer) && nameIn(answer)) || "";
  if (shortened(name) === name) return undefined;
  /** @type {chrome.webRequest.HttpHeader[]} */
  const headers = answer.responseHeaders;
  const value = `attachment; filename*=UTF-8''${encodeURIComponent(shortened(name)).replaceAll("'", "%27")}`;
  return headers.map((it) => (/^content-disposition$/i.test(it.name) ? { ...it, value } : it));
}

bridge.ownDownloads = {
  /**
   * Gives the id only when the server has answered, as Chrome does.
   * @param {{ url: string, saveAs: boolean }} options
   */
  async download(options) {
    const { webRequest } = chrome;
    const { promise: answered, resolve } = Promise.withResolvers();
    let requestId = "";
    const onSent = (/** @type {any} */ details) => {
      const isOurs = !details.originUrl && details.documentUrl?.startsWith(location.origin);
      if (isOurs && abridged(details.url) === abridged(options.url)) requestId ||= details.requestId;
    };
    const onEnded = (/** @type {any} */ details) => details.requestId === requestId && resolve(details);
    /** @type {RequestListener[]} */
    const listeners = [
      [webRequest.onBeforeRequest, onSent, []],
      [webRequest.onResponseStarted, onEnded, ["responseHeaders"]],
      [webRequest.onErrorOccurred, onEnded, []],
    ];
    for (const [event, listener, extra] of listeners)
      event.addListener(listener, { urls: ["<all_urls>"], tabId: -1 }, ...(extra.length ? [extra] : []));
    try {
      const id = await chrome.downloads.download(options);
      /** @type {any} */
      let answer;
      // It may fail before it makes a request, or make one that we cannot see.
      for (let isOver = false; !answer && !(isOver && !requestId); ) {
        const [item] = await chrome.downloads.search({ id });
        isOver = item?.state !== "in_progress" || item.bytesReceived > 0;
        answer = await Promise.race([answered, new Promise((wake) => setTimeout(wake, 500))]);
      }
      const name = answer && nameIn(answer);
      if (answer) dropOldest(ownDownloads.set(id, { finalUrl: answer.url, name: name && shortened(name) }));
      else await refuseUnseen(id);
      return id;
    } finally {
      for (const [event, listener] of listeners) event.removeListener(listener);
    }
  },

  /** @param {{ id: number }} query */
  async search(query) {
    return (await chrome.downloads.search(query)).map((item) => ({
      ...item,
      mime: item.mime ?? "",
      finalUrl: item.url,
      bytesReceived: item.state === "complete" ? item.fileSize : item.bytesReceived,
      ...ownDownloads.get(item.id),
      // Its word for a file that it has blocked, and that the person may still allow.
      ...(item.error === "CRASH" && { state: "in_progress", error: null, danger: "blocked" }),
    }));
  },
};

/**
 * Firefox hides the requests to a few of Mozilla's sites, so no site rule can be kept for what came of them.
 * @param {number} id
 */
async function refuseUnseen(id) {
  if ((await chrome.downloads.search({ id }))[0]?.state === "interrupted") return;
  await chrome.downloads.cancel(id).catch(() => {});
  await chrome.downloads.removeFile(id).catch(() => {});
  await chrome.downloads.erase({ id });
  throw new Error("the browser closes that address to extensions");
}
