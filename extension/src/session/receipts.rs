//! Drawing up a session's receipt, checked against the browser.

use lendtab_core::session::receipt::{Kind, Resource};
use lendtab_protocol::commands::{DownloadState, Receipt, ResourceState};
use lendtab_protocol::{Result, TabId};

use crate::browser::downloads;
use crate::browser::tabs::{self, Tab, TabFilter};
use crate::state::registry;

/// Counts a resource for whichever session has it open.
pub fn settle(resource: Resource, fate: ResourceState, detail: &str) {
    if !registry::session_ids(|it| it.receipt_log.open_resources().contains(&resource)).is_empty() {
        registry::update(|registry| registry.receipt_logs().for_each(|it| it.settle(resource, fate, detail)));
    }
}

/// Enters the window of a tab that has just arrived in it, if it was opened for that tab.
pub async fn note_new_window(session: &str, tab: TabId) {
    let Ok(Tab { window_id, .. }) = tabs::get(tab).await else { return };
    let is_alone = tabs::query(TabFilter::InWindow(window_id)).await.is_ok_and(|tabs| tabs.len() == 1);
    if is_alone && !registry::is_agent_window(window_id) {
        registry::update_receipt(session, |receipt| receipt.create((Kind::Window, window_id.into())));
    }
}

/// The receipt, after a look at what is really there. For a session that has `ended`, nothing stays open.
pub async fn draw_up(session: &str, ended: bool) -> Result<Receipt> {
    let resources = registry::session(session, |it| it.receipt_log.open_resources().to_vec())?;
    let open_tabs = tabs::query(TabFilter::All).await?;
    let mut fates = Vec::new();
    for &resource in &resources {
        let fate = match resource {
            (Kind::Download, id) => fate_of_download(id as i32, ended).await,
            _ => fate_among(&open_tabs, resource, &resources, ended),
        };
        fates.extend(fate.map(|(fate, detail)| (resource, fate, detail)));
    }
    registry::update(|registry| {
        let log = &mut registry.session_mut(session)?.receipt_log;
        fates.iter().for_each(|(resource, fate, detail)| log.settle(*resource, *fate, detail));
        if ended {
            log.close();
        }
        Ok(log.receipt(session))
    })
}

/// A window or a group lasts as long as it has a tab.
fn fate_among(
    open_tabs: &[Tab],
    (kind, id): Resource,
    own: &[Resource],
    ended: bool,
) -> Option<(ResourceState, String)> {
    let holds = |tab: &&Tab| match kind {
        Kind::Window => i64::from(tab.window_id) == id,
        Kind::Group => tab.group() == Some(id),
        _ => i64::from(tab.id) == id,
    };
    let mut held = open_tabs.iter().filter(holds).peekable();
    let (fate, detail) = match held.peek().is_some() {
        false => (ResourceState::Closed, ""),
        true if !ended => return None,
        true if held.all(|tab| own.contains(&(Kind::Tab, tab.id.into()))) => {
            (ResourceState::Unknown, "still closing")
        }
        true => (ResourceState::Retained, "it holds tabs that are not the session's"),
    };
    Some((fate, detail.into()))
}

async fn fate_of_download(id: i32, ended: bool) -> Option<(ResourceState, String)> {
    let Some(item) = downloads::get(id).await.ok()? else {
        return Some((ResourceState::Closed, String::new()));
    };
    let name = item.filename.rsplit(['/', '\\']).next().unwrap_or_default();
    match item.state {
        DownloadState::Interrupted => Some((ResourceState::Closed, String::new())),
        // Until the end, `download` may yet move it.
        _ if !ended => None,
        DownloadState::Complete => {
            Some((ResourceState::Retained, format!("{name} is in the browser's downloads folder")))
        }
        _ => Some((ResourceState::Unknown, format!("{name} had not finished"))),
    }
}
