//! The browser's list of downloads.

use lendtab_core::files::item::Item;
use serde_json::json;

use super::call::{call_or_own, run};
use super::capabilities::is_firefox;
use super::error::BrowserResult;

const DOWNLOADS: [&str; 2] = ["downloads", "ownDownloads"];

/// Gives the id only when the server has answered.
pub fn start(url: &str) -> impl Future<Output = BrowserResult<i32>> + use<> {
    call_or_own(DOWNLOADS, "download", json!([{ "url": url, "saveAs": false }]))
}

/// Whether a download is listed while the person is asked where to put it.
pub fn lists_unplaced() -> bool {
    !is_firefox()
}

/// `None` once the download has been erased from the list.
pub async fn get(id: i32) -> BrowserResult<Option<Item>> {
    Ok(call_or_own::<Vec<Item>>(DOWNLOADS, "search", json!([{ "id": id }])).await?.pop())
}

/// Leaves nothing of it, on disk or in the list.
pub async fn discard(id: i32) {
    // The first works on an unfinished download, the second on a finished one.
    _ = run("downloads.cancel", json!([id])).await;
    _ = run("downloads.removeFile", json!([id])).await;
    _ = run("downloads.erase", json!([{ "id": id }])).await;
}
