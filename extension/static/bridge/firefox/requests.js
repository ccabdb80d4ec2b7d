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
 * Firefox also tells of the requests that a service worker answers. Those are never sent, and the page reports them.
 * @param {(name: string, details: any) => void} tell
 */
function withoutUnsent(tell) {
  /** @type {Map<string, any>} */
  const unsent = new Map();
  return (/** @type {string} */ name, /** @type {any} */ given) => {
    const { requestId, type, url, redirectUrl, error } = given;
    const details = { ...given, type: COMMON_TYPE_NAMES[type] ?? type, error: error && errorCode(error) };
    if (name === "RequestBegun") return dropOldest(unsent.set(requestId, details));
    const begun = unsent.get(requestId);
    if (begun && name !== "RequestSent" && name !== "RequestFailed" && (redirectUrl ?? url) === url) return;
    if (unsent.delete(requestId)) tell("RequestBegun", begun);
    tell(name, details);
  };
}

/**
 * Gives the headers to use in place of its own, if any.
 * @param {any} details
 */
function prepareDocument(details) {
  const frame = navigatingFrame(details);
  if (frame) frame.status = details.statusCode;
  const responseHeaders =
    withShorterName(details) ?? (frame && details.type === "main_frame" ? asPlainText(details) : undefined);
  const answer = { ...details, responseHeaders: responseHeaders ?? details.responseHeaders };
  notePossibleFile(answer);
  startHooksEarly(answer);
  return responseHeaders && { responseHeaders };
}

/**
 * The worker must know where a navigation has got to before a rule stops it there.
 * @param {any} details
 * @param {string} [url]
 */
function noteAddress(details, url) {
  const frame = DOCUMENT_TYPES.includes(details.type) ? navigatingFrame(details) : undefined;
  if (url && frame?.addresses?.at(-1) !== url) frame?.addresses?.push(url);
}

globalThis.ownRequestListeners = (passOn) => {
  const tell = withoutUnsent(passOn);
  /** The headers that have come, and whether the worker has had them. @type {Map<string, any>} */
  const answers = new Map();
  /** By address. @type {Map<string, string>} */
  const preflightErrors = new Map();

  /** @param {any} details */
  function onSent(details) {
    answers.delete(details.requestId);
    noteAddress(details, details.url);
    tell("RequestSent", details);
  }

  /** @param {any} details */
  function onHeard(details) {
    const { type, requestId, method, url } = details;
    const isDocument = DOCUMENT_TYPES.includes(type);
    const isFinal =
      (isDocument || (type === "xmlhttprequest" && method !== "OPTIONS")) && !isPassingAnswer(details);
    dropOldest(answers.set(requestId, { ...details, isTold: isFinal }));
    if (!isFinal) {
      if (isPassingAnswer(details))
        noteAddress(details, URL.parse(headerOf(details, "location") ?? "", url)?.href);
      return tell("RequestHeard", details);
    }
    // A link with a `download` attribute is fetched as a page is, and with no navigation.
    tell(
      "RequestAnswered",
      isDocument && !navigatingFrame(details) ? { ...details, type: "other" } : details,
    );
    return isDocument ? prepareDocument(details) : undefined;
  }

  /** @param {any} details */
  function onHeardFirst(details) {
    const isEarly = DOCUMENT_TYPES.includes(details.type) && !navigatingFrame(details);
    return isEarly && !isAttachment(details)
      ? untilStarted(details).then(() => onHeard(details))
      : onHeard(details);
  }

  /** @param {any} details */
  function onAnswered(details) {
    if (details.type === "websocket" && details.statusCode !== 101)
      tell("RequestFailed", { ...details, error: "net::ERR_FAILED" });
    else if (!answers.get(details.requestId)?.isTold) tell("RequestAnswered", details);
  }

  /** @param {any} details */
  function onEnded(details) {
    const { type, requestId, method, url } = details;
    // A request whose preflight never reached the server fails as if CORS had refused it.
    const isCors = details.error === "NS_ERROR_DOM_BAD_URI";
    if (method === "OPTIONS" && details.error && !isCors) dropOldest(preflightErrors.set(url, details.error));
    const error = (isCors && method !== "OPTIONS" && preflightErrors.get(url)) || details.error;
    if (method !== "OPTIONS") preflightErrors.delete(url);
    const answer = answers.get(requestId);
    answers.delete(requestId);
    // Firefox drops an answer of the wrong MIME type, whose headers let the worker name that cause.
    const isRefused =
      answer && error === "NS_ERROR_CORRUPTED_CONTENT" && ["script", "stylesheet"].includes(type);
    if (isRefused) tell("RequestAnswered", answer);
    // The worker has worked out from the headers that CORS withholds it.
    tell(
      error && !isRefused && !(answer?.isTold && error === "NS_ERROR_DOM_BAD_URI")
        ? "RequestFailed"
        : "RequestEnded",
      { ...details, error },
    );
    const frame = type === "sub_frame" && error === "NS_BINDING_ABORTED" && navigatingFrame(details);
    if (frame && frame.abort?.url === details.url) releaseHeld(frame);
  }

  /** @param {any} details */
  function onChallenged(details) {
    tell("RequestChallenged", details);
    failForPassword(details);
  }

  const { webRequest } = chrome;
  const except = (/** @type {string[]} */ types) =>
    Object.values(webRequest.ResourceType).filter((it) => !types.includes(it));
  const withBody = [...DOCUMENT_TYPES, "ping", "beacon"];
  const heardFirst = [...DOCUMENT_TYPES, "xmlhttprequest"];
  return [
    [webRequest.onBeforeRequest, (it) => tell("RequestBegun", it), ["requestBody"], withBody],
    [webRequest.onBeforeRequest, (it) => tell("RequestBegun", it), [], except(withBody)],
    [webRequest.onBeforeSendHeaders, onSent, ["requestHeaders", "blocking"], AWAITED_TYPES],
    [webRequest.onSendHeaders, onSent, ["requestHeaders"], except(AWAITED_TYPES)],
    [webRequest.onAuthRequired, onChallenged, ["responseHeaders"]],
    [webRequest.onHeadersReceived, onHeardFirst, ["responseHeaders", "blocking"], heardFirst],
    [webRequest.onHeadersReceived, (it) => onHeard(it), ["responseHeaders"], except(heardFirst)],
    [webRequest.onResponseStarted, onAnswered, ["responseHeaders"]],
    [webRequest.onBeforeRedirect, (it) => tell("RequestRedirected", it), ["responseHeaders"]],
    [webRequest.onCompleted, onEnded, []],
    [webRequest.onErrorOccurred, onEnded, []],
  ];
};
