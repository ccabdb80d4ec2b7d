// The offscreen page, which outlives the worker: it wakes a stopped one, holds the streams of live tabs, and redraws.

import { redraw } from "./redraw/redraw.js";

// Connecting wakes a stopped worker at once; an alarm takes 30 s.
function watchWorker() {
  chrome.runtime.connect({ name: "watchdog" }).onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    setTimeout(watchWorker, 100);
  });
}
watchWorker();

const FRAMES_A_SECOND = 10;
/** A frame that was on its way when we asked may be older than the question. */
const FRAME_DELAY_MS = 300;

/** @type {Map<number, MediaStreamTrack>} */
const tracks = new Map();

/** What the worker may ask; see src/live.rs. @type {Record<string, (request: any) => unknown>} */
const STREAM_OPERATIONS = {
  /** @param {{ tab: number, stream: string }} request */
  async hold({ tab, stream }) {
    const source = { chromeMediaSource: "tab", chromeMediaSourceId: stream };
    // With a range of sizes, frames follow the size of the tab.
    const limits = {
      minWidth: 2,
      minHeight: 2,
      maxWidth: 7680,
      maxHeight: 4320,
      maxFrameRate: FRAMES_A_SECOND,
    };
    const video = /** @type {MediaTrackConstraints} */ ({ mandatory: { ...source, ...limits } });
    const [track] = (await navigator.mediaDevices.getUserMedia({ video })).getTracks();
    tracks.set(tab, track);
    track.onended = () => {
      tracks.delete(tab);
      chrome.runtime.sendMessage({ streamEnded: tab }).catch(() => {});
    };
  },

  /** @param {{ tab: number }} request */
  drop({ tab }) {
    tracks.get(tab)?.stop();
    tracks.delete(tab);
  },

  list: () => [...tracks.keys()],

  /** @param {{ tab: number, shape: number }} request The shape is the tab's width over its height. */
  async photograph({ tab, shape }) {
    const track = tracks.get(tab);
    if (!track) throw new Error("the tab is no longer live");
    const video = document.createElement("video");
    video.srcObject = new MediaStream([track]);
    try {
      await video.play();
      await new Promise((resolve) => setTimeout(resolve, FRAME_DELAY_MS));
      // A frame has even sides, and black bars make up for the change of shape.
      const even = (/** @type {number} */ length) => length - (length % 2);
      const { videoWidth, videoHeight } = video;
      const width = Math.min(videoWidth, even(Math.round(videoHeight * shape)));
      const height = Math.min(videoHeight, even(Math.round(videoWidth / shape)));
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      canvas
        .getContext("2d")
        ?.drawImage(video, -even((videoWidth - width) / 2), -even((videoHeight - height) / 2));
      return canvas.toDataURL();
    } finally {
      video.srcObject = null;
    }
  },
};

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  // Probes send messages too, from pages that we do not trust.
  if (!(message?.streams || message?.redraw) || sender.url !== chrome.runtime.getURL("worker.js"))
    return false;
  const done = message.redraw
    ? redraw(message.redraw)
    : Promise.try(STREAM_OPERATIONS[message.streams], message);
  done.then(
    (value) => respond({ Ok: value ?? null }),
    (error) => respond({ Err: String(error?.message) }),
  );
  return true;
});
