use lendtab_protocol::{Result, TabId, WindowId};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{call, run};
use crate::clock;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tab {
    pub id: TabId,
    pub window_id: WindowId,
    pub index: u32,
    pub url: String,
    pub pending_url: Option<String>,
    pub title: String,
    pub status: String,
    /// The size of its page on the screen.
    pub width: u32,
    pub height: u32,
    pub active: bool,
    pub pinned: bool,
    pub incognito: bool,
    pub discarded: bool,
    pub frozen: bool,
    pub auto_discardable: bool,
    group_id: i32,
    split_view_id: i64,
}

impl Tab {
    /// A tab of which nothing else is known yet.
    pub fn with_id(id: TabId) -> Self {
        Self { id, ..Default::default() }
    }

    pub fn group(&self) -> Option<i32> {
        (self.group_id > 0).then_some(self.group_id)
    }

    pub fn split_view(&self) -> Option<i64> {
        (self.split_view_id > 0).then_some(self.split_view_id)
    }

    pub fn is_loaded(&self) -> bool {
        self.status == "complete"
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameInfo {
    pub frame_id: i32,
    /// -1 for the top frame.
    pub parent_frame_id: i32,
    pub url: String,
    #[serde(default)]
    pub document_lifecycle: String,
    #[serde(default)]
    pub document_id: String,
    #[serde(default)]
    pub error_occurred: bool,
}

pub async fn get(tab: TabId) -> Result<Tab> {
    call("tabs.get", json!([tab])).await
}

pub async fn query(filter: Value) -> Result<Vec<Tab>> {
    call("tabs.query", json!([filter])).await
}

pub async fn update(tab: TabId, properties: Value) -> Result<()> {
    run("tabs.update", json!([tab, properties])).await
}

/// Opens a tab in the background: an active one would focus its window.
pub async fn create(window: WindowId, url: &str, index: Option<u32>) -> Result<Tab> {
    edit("tabs.create", json!([{ "windowId": window, "url": url, "active": false, "index": index }])).await
}

pub async fn remove(tab: TabId) -> Result<()> {
    edit("tabs.remove", json!([tab])).await
}

/// Moves a tab to `index`, or else to the end.
pub async fn move_to(tab: TabId, window: WindowId, index: Option<u32>) -> Result<Tab> {
    edit("tabs.move", json!([tab, { "windowId": window, "index": index.map_or(-1, i64::from) }])).await
}

pub async fn join_group(tab: TabId, group: i32) -> Result<i32> {
    edit("tabs.group", json!([{ "tabIds": tab, "groupId": group }])).await
}

pub async fn new_group(tab: TabId, window: WindowId, properties: Value) -> Result<i32> {
    let group =
        edit("tabs.group", json!([{ "tabIds": tab, "createProperties": { "windowId": window } }])).await?;
    run("tabGroups.update", json!([group, properties])).await?;
    Ok(group)
}

pub async fn ungroup(tab: TabId) -> Result<()> {
    edit("tabs.ungroup", json!([tab])).await
}

pub async fn split(left: TabId, right: TabId) -> Result<()> {
    edit::<serde::de::IgnoredAny>("tabs.createSplit", json!([[left, right]])).await.map(drop)
}

/// The frames of the page that the tab shows, without prerendered or cached ones.
pub async fn frames(tab: TabId) -> Result<Vec<FrameInfo>> {
    let frames: Option<Vec<FrameInfo>> =
        call("webNavigation.getAllFrames", json!([{ "tabId": tab }])).await?;
    Ok(frames.into_iter().flatten().filter(|frame| frame.document_lifecycle == "active").collect())
}

/// Changes a tab strip. Chrome refuses that while the person drags a tab, so this waits for the drop.
async fn edit<T: serde::de::DeserializeOwned>(path: &str, arguments: Value) -> Result<T> {
    const TIMEOUT_MS: u64 = 10_000;
    let started = clock::now();
    loop {
        match call(path, arguments.clone()).await {
            Err(error)
                if error.message.contains("cannot be edited") && clock::now() < started + TIMEOUT_MS =>
            {
                clock::sleep(50).await;
            }
            result => return result,
        }
    }
}
