/** Aborted when the lease ends. Every listener of the probe hangs on it, and every change is undone by it. */
export const lease = new AbortController();

/** For `addEventListener`: hear the event first, for as long as the lease lasts. */
export const WHILE_LEASED = { capture: true, signal: lease.signal };
