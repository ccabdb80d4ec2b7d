// Fetches the pictures and fonts that a page shows but may not read.

const FETCH_TIMEOUT_MS = 3000;
const MAX_FILES = 300;
const MAX_FILE_BYTES = 15e6;

/**
 * Without the person's cookies, as the page chose the address and may have had none to send.
 * @param {string} url
 * @returns {Promise<[string, string][]>}
 */
async function fetchFile(url) {
  try {
    const signal = AbortSignal.timeout(FETCH_TIMEOUT_MS);
    const response = await fetch(url, { credentials: "omit", cache: "force-cache", signal });
    const blob =
      response.ok &&
      !response.headers.get("content-type")?.startsWith("text/html") &&
      (await response.blob());
    if (!blob || blob.size > MAX_FILE_BYTES) return [];
    const reader = new FileReader();
    await new Promise((resolve) => Object.assign(reader, { onloadend: resolve }).readAsDataURL(blob));
    return reader.result ? [[url, String(reader.result)]] : [];
  } catch {
    return [];
  }
}

/** @param {string[]} urls */
export async function fetchFiles(urls) {
  const wanted = urls.filter((url) => /^https?:/.test(url)).slice(0, MAX_FILES);
  return (await Promise.all(wanted.map(fetchFile))).flat();
}
