// An offscreen page that outlives the worker. Connecting wakes a stopped worker at once; an alarm takes 30 s.
function watchWorker() {
  chrome.runtime.connect({ name: "watchdog" }).onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    setTimeout(watchWorker, 100);
  });
}
watchWorker();
