// What the functions that are sent to a page find there.

// biome-ignore lint/suspicious/noExplicitAny: the worker has no types for a page
declare var window: any;
