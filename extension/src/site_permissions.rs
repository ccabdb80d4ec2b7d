//! Our clicks carry no user gesture, so Chrome blocks the popups and downloads that they lead to.
//! Allowing those reaches the person's tabs on the same site too, so it lasts only as long as an action.

use futures_util::future::{join, join_all};
use lendtab_core::address::{is_web_page, origin};
use lendtab_protocol::TabId;
use serde_json::json;

use crate::context::OnTab;
use crate::{chrome, foreground, state};

const SETTINGS: [&str; 2] = ["popups", "automaticDownloads"];

pub struct SitePermissions {
    tab: TabId,
    origin: String,
}

impl SitePermissions {
    pub async fn grant(tab: &OnTab, wanted: bool) -> Option<Self> {
        let url = tab.read(|tab| tab.loading.url.clone()).ok().filter(|url| wanted && is_web_page(url))?;
        let granted = Self { tab: tab.id, origin: origin(&url) };
        state::update(|state| *state.permitted_origins.entry(granted.origin.clone()).or_default() += 1);
        tab.update(|tab| tab.acting = true);
        // A popup will take focus.
        join(foreground::before_taking(), join_all(allow(&granted.origin))).await;
        Some(granted)
    }
}

impl Drop for SitePermissions {
    fn drop(&mut self) {
        state::update_tab(self.tab, |tab| tab.acting = false);
        let idle = state::update(|state| {
            state.permitted_origins.entry(self.origin.clone()).and_modify(|actions| *actions -= 1);
            let idle = state.permitted_origins.get(&self.origin) == Some(&0);
            state.permitted_origins.retain(|_, actions| *actions > 0);
            idle
        });
        if idle {
            // Chrome can only clear all of an extension's rules at once.
            revoke_all();
            state::read(|state| state.permitted_origins.keys().for_each(|origin| drop(allow(origin))));
        }
    }
}

fn allow(origin: &str) -> [impl Future + use<>; 2] {
    let rule = json!([{ "primaryPattern": format!("{origin}/*"), "setting": "allow" }]);
    SETTINGS.map(|setting| chrome::run(&format!("contentSettings.{setting}.set"), rule.clone()))
}

/// Also run at start-up, since the rules outlive a crash.
pub fn revoke_all() {
    SETTINGS
        .iter()
        .for_each(|setting| chrome::send(&format!("contentSettings.{setting}.clear"), json!([{}])));
}
