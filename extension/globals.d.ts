// What the extension's classic scripts share through the global scope.

// biome-ignore-all lint/suspicious/noExplicitAny: the types of `chrome` do not describe Firefox's events

/** The exports of the wasm crate. Calling it instantiates the module. */
interface Bindings {
  (source: { module_or_path: string }): Promise<unknown>;
  start_worker(): Promise<void>;
  start_popup(): Promise<void>;
  start_settings(): void;
  start_note(): void;
  on_event(json: string): void;
  host_name(): string;
  retire(): void;
}

/** From the generated `lendtab.js`. */
declare function createBindings(): Bindings;

declare var hostPort: { connect(): void; post(message: unknown): void };
declare var panels: Set<chrome.runtime.Port>;
declare var bridge: Record<string, ((...args: never[]) => unknown) | object>;
declare var longFrameId: (short: number) => number;
declare var withShortFrameIds: <Details extends { tabId: number; frameId: number; parentFrameId?: number }>(
  details: Details,
) => Details;
type RequestListener = [event: any, listener: (details: any) => void, extra: string[], types?: string[]];
/** From bridge/firefox/, where the browser's own events need more work. */
declare var ownRequestListeners:
  | ((tell: (name: string, details: any) => void) => RequestListener[])
  | undefined;
declare var ownNavigation: {
  on(name: string, details: any): void;
  onStopped(tabId: number): void;
  failureIn(tabId: number, frameId: number): { url: string } | undefined;
};
declare var onDownloadCreated: ((item: chrome.downloads.DownloadItem) => void) | undefined;
declare var watchDownloads: (tabId: number, wanted: boolean) => void;
declare var notePdfLoad: (
  details: chrome.webRequest.OnResponseStartedDetails & { thirdParty?: boolean },
) => void;
declare var forgetPdfLoads: (tabId: number) => void;
/** In a leased page. */
declare var lendtabProbe:
  | ((session: string, operation: string, request: string) => Promise<string>)
  | undefined;
