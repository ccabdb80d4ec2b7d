// Why a load failed, in the codes that results give in every browser.

// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts of the bridge use these

/** Firefox's number, its name, our code, and what its error page calls it. @type {[number, string, string, string?][]} */
const NETWORK_ERRORS = [
  [0x80004004, "NS_ERROR_ABORT", "BLOCKED_BY_CLIENT"],
  // The page has cancelled the body.
  [0x80470002, "NS_BASE_STREAM_CLOSED", "ABORTED"],
  [0x804b0002, "NS_BINDING_ABORTED", "ABORTED"],
  [0x804b000a, "NS_ERROR_MALFORMED_URI", "INVALID_URL", "malformedURI"],
  [0x804b000d, "NS_ERROR_CONNECTION_REFUSED", "CONNECTION_REFUSED", "connectionFailure"],
  [0x804b000e, "NS_ERROR_NET_TIMEOUT", "TIMED_OUT", "netTimeout"],
  [0x804b0010, "NS_ERROR_OFFLINE", "INTERNET_DISCONNECTED", "netOffline"],
  [0x804b0012, "NS_ERROR_UNKNOWN_PROTOCOL", "UNKNOWN_URL_SCHEME", "unknownProtocolFound"],
  [0x804b0013, "NS_ERROR_PORT_ACCESS_NOT_ALLOWED", "UNSAFE_PORT", "deniedPortAccess"],
  [0x804b0014, "NS_ERROR_NET_RESET", "EMPTY_RESPONSE", "netReset"],
  [0x804b001b, "NS_ERROR_INVALID_CONTENT_ENCODING", "CONTENT_DECODING_FAILED", "contentEncodingError"],
  [0x804b001d, "NS_ERROR_CORRUPTED_CONTENT", "INVALID_RESPONSE", "corruptedContentErrorv2"],
  [0x804b001e, "NS_ERROR_UNKNOWN_HOST", "NAME_NOT_RESOLVED", "dnsNotFound"],
  [0x804b001f, "NS_ERROR_REDIRECT_LOOP", "TOO_MANY_REDIRECTS", "redirectLoop"],
  [0x804b0023, "NS_ERROR_NET_ERROR_RESPONSE", "HTTP_RESPONSE_CODE_FAILURE", "serverError"],
  [0x804b0024, "NS_ERROR_NET_EMPTY_RESPONSE", "HTTP_RESPONSE_CODE_FAILURE", "httpErrorPage"],
  [0x804b002a, "NS_ERROR_UNKNOWN_PROXY_HOST", "PROXY_CONNECTION_FAILED", "proxyResolveFailure"],
  [0x804b0046, "NS_ERROR_DOCUMENT_NOT_CACHED", "CACHE_MISS", "notCached"],
  [0x804b0047, "NS_ERROR_NET_INTERRUPT", "CONNECTION_CLOSED", "netInterrupt"],
  [0x804b0048, "NS_ERROR_PROXY_CONNECTION_REFUSED", "PROXY_CONNECTION_FAILED", "proxyConnectFailure"],
  [0x804b004c, "NS_ERROR_NET_PARTIAL_TRANSFER", "CONNECTION_CLOSED"],
  [0x805303f4, "NS_ERROR_DOM_BAD_URI", "FAILED"],
  [0x805e0003, "NS_ERROR_BLOCKED_BY_POLICY", "BLOCKED_BY_ADMINISTRATOR", "blockedByPolicy"],
];
const ABORTED = "net::ERR_ABORTED";

/**
 * The security library has a range of numbers for the protocol, and others for certificates.
 * @param {number} number
 */
function securityCode(number) {
  const [WRONG_HOST, CLIENT_REFUSED, CLIENT_WANTED] = [0x2ff4, 0x2fef, 0x2f4b];
  if (number === CLIENT_REFUSED || number === CLIENT_WANTED) return "BAD_SSL_CLIENT_AUTH_CERT";
  return number > 0x2000 && number <= 0x3000 && number !== WRONG_HOST ? "SSL_PROTOCOL_ERROR" : "CERT_INVALID";
}

/**
 * Firefox's own words stay where there is no code for them.
 * @param {string} words As a navigation, a request or an error page has them.
 */
function errorCode(words) {
  const number = Number(/^Error code (\d+)$/.exec(words)?.[1]);
  const code =
    number >>> 16 === 0x805a
      ? securityCode(number & 0xffff)
      : NETWORK_ERRORS.find((row) => row.includes(number) || row.includes(words))?.[2];
  return code ? `net::ERR_${code}` : words;
}

/**
 * The cause that an error page gives, if `url` is one's.
 * @param {string} url
 */
function errorPageCode(url) {
  if (!/^about:(neterror|certerror|blocked|httpsonlyerror)\?/.test(url)) return undefined;
  return errorCode(new URL(url).searchParams.get("e") ?? url.split("?")[0]);
}
