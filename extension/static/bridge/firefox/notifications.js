// A notification that is cleared before Firefox has shown it comes anyway, and can then no longer be cleared.

/** The desktop may never show it. */
const NOTIFICATION_WAIT_MS = 2000;

/** Those that are on their way to the screen, by id. @type {Map<string, PromiseWithResolvers<void>>} */
const comingNotifications = new Map();

/** @type {any} */ (chrome.notifications).onShown.addListener((/** @type {string} */ id) =>
  comingNotifications.get(id)?.resolve(),
);

bridge.ownNotifications = {
  /**
   * @param {string} id
   * @param {chrome.notifications.NotificationCreateOptions} options
   */
  async create(id, options) {
    /** @type {PromiseWithResolvers<void>} */
    const coming = Promise.withResolvers();
    comingNotifications.set(id, coming);
    setTimeout(coming.resolve, NOTIFICATION_WAIT_MS);
    await Promise.allSettled([chrome.notifications.create(id, options), coming.promise]);
    if (comingNotifications.get(id) === coming) comingNotifications.delete(id);
  },

  /** @param {string} id */
  async clear(id) {
    const coming = comingNotifications.get(id);
    await coming?.promise;
    const isReplaced = (comingNotifications.get(id) ?? coming) !== coming;
    if (!isReplaced) await chrome.notifications.clear(id);
  },
};
