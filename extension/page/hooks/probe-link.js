// The channel to the probe, and wrapping of the page's built-in functions.

export const hooks = {
  engaged: true,
  /** Whether we came before the page's first script. */
  early: false,
  /** Early hooks come before the probe too. */
  probePresent: false,
};

/** @type {Map<string, (detail: any) => unknown>} */
const askHandlers = new Map();

/**
 * @param {string} name
 * @param {(detail: any) => unknown} answer
 */
export function onAsk(name, answer) {
  askHandlers.set(name, answer);
}

/**
 * @param {string} name
 * @param {unknown} [detail]
 * @param {EventTarget} [about] The probe finds it in the event's path.
 */
export function tellProbe(name, detail = null, about = window) {
  about.dispatchEvent(
    new CustomEvent("lendtab:tell", { detail: JSON.stringify([name, detail]), composed: true }),
  );
}

/** @type {(() => void)[]} */
const modeListeners = [];

/**
 * Runs `listener` whenever the hooks are engaged or withdrawn, or the page is hidden or shown.
 * @param {() => void} listener
 */
export function onModeChange(listener) {
  modeListeners.push(listener);
}

/** Whether the page depends on us for its clock. */
export function isEmulatingClock() {
  return hooks.engaged && document.hidden;
}

export function listenToProbe() {
  const modeChanged = () => {
    for (const listener of modeListeners) listener();
  };
  const setEngaged = (/** @type {boolean} */ engaged) => () => {
    hooks.engaged = engaged;
    hooks.probePresent = engaged;
    modeChanged();
  };
  onAsk("engage", setEngaged(true));
  onAsk("withdraw", setEngaged(false));
  document.addEventListener("visibilitychange", modeChanged);
  addEventListener("lendtab:knock", (event) => event.preventDefault());
  addEventListener("lendtab:ask", (event) => {
    const [name, detail] = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
    const answer = askHandlers.get(name)?.(detail);
    if (answer !== undefined) tellProbe("answer", answer);
  });
}

/**
 * Puts `around` in front of a function. A proxy keeps its name, length and look of being built in.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] === "function") owner[name] = wrapped(owner[name], around);
}

/**
 * @param {Function} native
 * @param {Parameters<typeof wrap>[2]} around
 */
export function wrapped(native, around) {
  return new Proxy(native, {
    apply: (target, self, args) =>
      hooks.engaged
        ? around((...given) => Reflect.apply(target, self, given), args, self)
        : Reflect.apply(target, self, args),
  });
}
