//! The page that keeps an Agent Window open while its only tab is in a device window.

use lendtab_protocol::{Result, WindowId};

use crate::browser::extension;
use crate::browser::tabs::{self, Tab, TabFilter};
use crate::runtime::lock::Lock;
use crate::state::registry;

const PAGE: &str = "windows/device.html";

pub fn is(tab: &Tab) -> bool {
    tab.destination() == extension::url(PAGE)
}

/// Call it before a tab leaves `window`.
pub async fn keep_open(window: WindowId) -> Result<()> {
    if tabs::query(TabFilter::InWindow(window)).await?.len() == 1 {
        tabs::create(Some(window), &extension::url(PAGE), None).await?;
    }
    Ok(())
}

/// Closes each one that no tab is to come back to.
pub async fn remove_spare() {
    let _opening = Lock::OpeningWindow.acquire().await;
    for tab in tabs::query(TabFilter::InNormalWindow).await.unwrap_or_default().into_iter().filter(is) {
        let is_awaited = registry::read(|registry| {
            let mut away = registry.leases().filter(|lease| lease.device_window.is_some());
            away.any(|lease| {
                registry.session(&lease.session).is_ok_and(|it| it.window == Some(tab.window_id))
            })
        });
        if !is_awaited {
            _ = tabs::remove(tab.id).await;
        }
    }
}
