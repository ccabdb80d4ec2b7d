// A popup that opened by itself gives way to typing. This runs before the WASM has loaded, so that few keys are lost.

if (location.search === "?unasked") {
  const chosen = new AbortController();
  const first = { capture: true, signal: chosen.signal };
  /** The text field that the person has clicked in. @type {EventTarget | null} */
  let field = null;

  /** @param {Event} event */
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  /** @param {KeyboardEvent} event */
  const isTyping = (event) => {
    const isShortcut = event.altKey !== (event.ctrlKey || event.metaKey) && /^(Key|Digit)/.test(event.code);
    const isForField = event.target === field && event.key !== "Tab";
    return !isShortcut && !isForField && !/^(Alt|AltGraph|Control|Meta|Shift|CapsLock)$/.test(event.key);
  };

  addEventListener(
    "keydown",
    (event) => {
      if (!isTyping(event)) return;
      swallow(event);
      close();
    },
    first,
  );
  addEventListener("keyup", (event) => isTyping(event) && swallow(event), first);
  addEventListener(
    "pointerdown",
    ({ target }) => {
      field = target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement ? target : null;
    },
    first,
  );
  // The shortcut would have opened it, so now it is theirs.
  chrome.commands.onCommand.addListener(() => chosen.abort());
}
