// Listens to a leased tab's requests in Firefox, which sends an event late unless its request waits for the listener.

// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts of the bridge use these

const DOCUMENT_TYPES = ["main_frame", "sub_frame"];
/** What an action waits for, and so must be known to have begun. */
const AWAITED_TYPES = [...DOCUMENT_TYPES, "xmlhttprequest", "script", "stylesheet"];
/** The others have the same names everywhere. @type {Record<string, string>} */
const COMMON_TYPE_NAMES = { beacon: "ping", imageset: "image", json: "script", web_manifest: "other" };

/**
 * @param {any} details
 * @param {string} name
 */
function headerOf({ responseHeaders = [] }, name) {
  const all = /** @type {chrome.webRequest.HttpHeader[]} */ (responseHeaders);
  return all.find((it) => it.name.toLowerCase() === name)?.value;
}

/**
 * Whether the browser will ask again, or look in its cache, rather than use this answer.
 * @param {any} details
 */
function isPassingAnswer(details) {
  const { statusCode } = details;
  return (
    statusCode === 304 || ([301, 302, 303, 307, 308].includes(statusCode) && headerOf(details, "location"))
  );
}

/** @param {any} details */
function isAttachment(details) {
  return /^\s*attachment/i.test(headerOf(details, "content-disposition") ?? "");
}

/**
 * The headers that keep JSON from Firefox's viewer, which is closed to extensions. The cache must not keep them.
 * @param {any} details
 */
function asPlainText(details) {
  const [, charset = "; charset=utf-8"] =
    /^\s*(?:application|text)\/(?:[\w.-]+\+)?json\s*(?:$|(;\s*charset=.*)|;)/i.exec(
      headerOf(details, "content-type") ?? "",
    ) ?? [null, null];
  if (!charset || isAttachment(details)) return undefined;
  /** @type {chrome.webRequest.HttpHeader[]} */
  const headers = details.responseHeaders;
  return [
    ...headers.filter(({ name }) => !/^(content-type|cache-control|x-content-type-options)$/i.test(name)),
    { name: "Content-Type", value: `text/plain${charset}` },
    { name: "Cache-Control", value: "no-store" },
    { name: "X-Content-Type-Options", value: "nosniff" },
  ];
}

/**
 * The load fails for now. If the person signs in, its page still comes.
 * @param {any} details
 */
function failForPassword(details) {
  const frame = details.type === "main_frame" && navigatingFrame(details);
  if (frame) passFailure(frame, { ...details, error: "net::ERR_INVALID_AUTH_CREDENTIALS" }, true);
}

/**
 * @param {(name: string, details: any) => void} tell
 */
globalThis.ownRequestListeners = (tell) => {
  const { webRequest } = chrome;
  const except = (/** @type {string[]} */ types) =>
    Object.values(webRequest.ResourceType).filter((it) => !types.includes(it));
  const told = (/** @type {string} */ name) => (/** @type {any} */ details) => {
    const [type, error] = [COMMON_TYPE_NAMES[details.type] ?? details.type, details.error];
    tell(name, { ...details, type, error: error && errorCode(error) });
  };
  const withBody = [...DOCUMENT_TYPES, "ping", "beacon"];

  const onDocumentSent = (/** @type {any} */ details) => {
    const frame = navigatingFrame(details);
    if (frame && !frame.addresses?.includes(details.url)) frame.addresses?.push(details.url);
  };
  const onSent = (/** @type {any} */ details) => {
    if (DOCUMENT_TYPES.includes(details.type)) onDocumentSent(details);
    told("RequestSent")(details);
  };
  const onDocumentAnswered = (/** @type {any} */ details) => {
    const frame = navigatingFrame(details);
    if (isPassingAnswer(details)) {
      // The worker must know where a redirect leads before a rule stops it there.
      const next = URL.parse(headerOf(details, "location") ?? "", details.url);
      if (next) frame?.addresses?.push(next.href);
      return;
    }
    if (frame) frame.status = details.statusCode;
    // A link with a `download` attribute is fetched as a page is, and with no navigation.
    told("RequestAnswered")(frame ? details : { ...details, type: "other" });
    notePossibleFile(details);
    const responseHeaders = frame && details.type === "main_frame" ? asPlainText(details) : undefined;
    startHooksEarly({ ...details, responseHeaders: responseHeaders ?? details.responseHeaders });
    return responseHeaders && { responseHeaders };
  };
  const onChallenged = (/** @type {any} */ details) => {
    told("RequestChallenged")(details);
    failForPassword(details);
  };
  /** The latest answers for scripts and style sheets. @type {Map<string, unknown>} */
  const codeAnswers = new Map();
  const onHeard = (/** @type {any} */ details) => {
    if (["script", "stylesheet"].includes(details.type))
      dropOldest(codeAnswers.set(details.requestId, details));
    told("RequestHeard")(details);
  };
  const onFailed = (/** @type {any} */ details) => {
    // Firefox drops an answer of the wrong MIME type, whose headers let the worker name that cause.
    const refused = details.error === "NS_ERROR_CORRUPTED_CONTENT" && codeAnswers.get(details.requestId);
    if (refused) told("RequestAnswered")(refused);
    told(refused ? "RequestEnded" : "RequestFailed")(details);
    const frame = details.type === "sub_frame" && navigatingFrame(details);
    if (frame && errorCode(details.error) === ABORTED && frame.abort?.url === details.url) releaseHeld(frame);
  };
  return [
    [webRequest.onBeforeRequest, told("RequestBegun"), ["requestBody"], withBody],
    [webRequest.onBeforeRequest, told("RequestBegun"), [], except(withBody)],
    [webRequest.onBeforeSendHeaders, onSent, ["requestHeaders", "blocking"], AWAITED_TYPES],
    [webRequest.onSendHeaders, onSent, ["requestHeaders"], except(AWAITED_TYPES)],
    [webRequest.onAuthRequired, onChallenged, ["responseHeaders"]],
    [webRequest.onHeadersReceived, onDocumentAnswered, ["responseHeaders", "blocking"], DOCUMENT_TYPES],
    [webRequest.onHeadersReceived, onHeard, ["responseHeaders"], except(DOCUMENT_TYPES)],
    [webRequest.onResponseStarted, told("RequestAnswered"), ["responseHeaders"], except(DOCUMENT_TYPES)],
    [webRequest.onBeforeRedirect, told("RequestRedirected"), ["responseHeaders"]],
    [webRequest.onCompleted, told("RequestEnded"), []],
    [webRequest.onErrorOccurred, onFailed, []],
  ];
};
