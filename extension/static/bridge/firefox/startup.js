// Tells a start of the browser from a reload of the extension. See src/browser/extension.rs.

/** The event follows the background page's first load at once. */
const STARTUP_TIMEOUT_MS = 2000;

let startup = new Promise((resolve) => {
  chrome.runtime.onStartup.addListener(() => resolve(true));
  setTimeout(resolve, STARTUP_TIMEOUT_MS, false);
});

bridge.isNewRun = () => startup;

/** From then on, what is stored is of this run, whatever becomes of the worker. */
bridge.endStartup = () => {
  startup = Promise.resolve(false);
};
