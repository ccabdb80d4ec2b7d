/** The native-messaging port, which reconnects by itself. While it is open the worker stays alive. */
globalThis.hostPort = (() => {
  const LONGEST_RETRY_MS = 5000;
  /** @type {chrome.runtime.Port | null} */
  let port = null;
  let retryMs = 0;

  /** An open port is announced again, since a new engine has to greet the host too. */
  function connect() {
    if (port) return emit("HostConnected", null);
    port = chrome.runtime.connectNative(engine?.host_name() ?? "");
    port.onMessage.addListener((message) => {
      retryMs = 0;
      emit("HostMessage", JSON.stringify(message));
    });
    port.onDisconnect.addListener((/** @type {{ name: string, error?: Error }} */ { error }) => {
      port = null;
      emit("HostDisconnected", (error ?? chrome.runtime.lastError)?.message ?? "");
      setTimeout(() => engine && !port && connect(), retryMs);
      retryMs = Math.min(retryMs * 2 + 100, LONGEST_RETRY_MS);
    });
    emit("HostConnected", null);
  }

  /** @param {unknown} message */
  function post(message) {
    try {
      port?.postMessage(message);
    } catch {
      // The port has closed; onDisconnect follows.
    }
  }

  return { connect, post };
})();
