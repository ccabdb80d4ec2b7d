// Has the page see that it is offline. The browser's rules fail its new requests.

import {
  defineProperty,
  descriptorOf,
  dispatchOn,
  listenOn,
  SavedEvent,
  SavedSet,
} from "../../shared/builtins.js";
import { tellProbe, wrapClass, wrapped } from "../probe-link.js";

/** @type {Set<WebSocket>} */
const liveSockets = new SavedSet();
let seemsOffline = false;
let isOnLineHooked = false;

export function trackSockets() {
  wrapClass("WebSocket", (make, args) => {
    const socket = make(...args);
    liveSockets.add(socket);
    listenOn(socket, "close", () => liveSockets.delete(socket));
    return socket;
  });
}

/** @param {boolean} wanted */
export function seemOffline(wanted) {
  if (wanted === seemsOffline) return;
  seemsOffline = wanted;
  const native = !isOnLineHooked && descriptorOf(Navigator.prototype, "onLine")?.get;
  isOnLineHooked = true;
  if (native) {
    const get = wrapped(native, (call) => {
      // The probe withdraws us on hearing this, if the extension has gone.
      tellProbe("present");
      return !seemsOffline && call();
    });
    defineProperty(Navigator.prototype, "onLine", { get });
  }
  // No rule reaches a connection that is open already.
  if (wanted) for (const socket of [...liveSockets]) socket.close();
  dispatchOn(window, new SavedEvent(wanted ? "offline" : "online"));
}
