// Fetches the files that lead from a script to its sources.

/**
 * Gives a script's or a source map's text, version and `SourceMap` header, or else the problem as a text.
 * A redirect could lead to a closed site, so none is followed.
 * @param {string} url
 * @param {number} maxBytes
 */
bridge.fetchScriptFile = async (url, maxBytes) => {
  const signal = AbortSignal.timeout(3000);
  const { ok, status, headers, body } = await fetch(url, {
    credentials: "omit",
    cache: "no-store",
    redirect: "error",
    signal,
  });
  if (!ok || !body) return `status ${status}`;
  const pieces = [];
  let size = 0;
  const reader = body.getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    size += piece.value.length;
    if (size > maxBytes) return reader.cancel().then(() => `it is over the limit of ${maxBytes} bytes`);
    pieces.push(piece.value);
  }
  const version = headers.get("etag") ?? headers.get("last-modified");
  return [await new Blob(pieces).text(), version, headers.get("sourcemap") ?? headers.get("x-sourcemap")];
};
