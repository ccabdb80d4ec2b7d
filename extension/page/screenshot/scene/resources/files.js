// The pictures and fonts that a document's own origin can supply, which may need its cookies.

const FILE_TIMEOUT_MS = 3000;
/** It goes to no server, and keeps the request out of the page's log; see static/bridge/calls.js. */
const OWN_REQUEST_MARK = "#lendtab-redrawing";
const MAX_KEPT_CHARS = 16e6;

/** A page keeps what it has loaded, so asking its server again could only give something else. @type {Map<string, string>} */
const keptFiles = new Map();
let keptChars = 0;

/** @param {string} url */
export function isOwnFile(url) {
  return URL.parse(url)?.origin === window.origin && window.origin !== "null";
}

/**
 * A data URL; the empty string if the server has no such file; none if it could not be asked.
 * @param {string} url
 * @returns {Promise<string | undefined>}
 */
export async function readOwnFile(url) {
  if (keptFiles.has(url)) return keptFiles.get(url);
  try {
    const response = await fetch(url.split("#")[0] + OWN_REQUEST_MARK, {
      cache: "force-cache",
      signal: AbortSignal.timeout(FILE_TIMEOUT_MS),
    });
    if (!response.ok && response.status !== 404) return undefined;
    const file = response.ok ? await asDataUrl(await response.blob()) : "";
    if (keptChars + file.length <= MAX_KEPT_CHARS) {
      keptChars += file.length;
      keptFiles.set(url, file);
    }
    return file;
  } catch {
    return undefined;
  }
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function asDataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), {
      onload: () => resolve(String(reader.result)),
      onerror: reject,
    });
    reader.readAsDataURL(blob);
  });
}
