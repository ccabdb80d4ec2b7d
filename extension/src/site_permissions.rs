//! Our clicks carry no user gesture, so Chrome blocks the popups and downloads that they lead to.
//! Allowing those reaches the person's tabs on the same site too, so it lasts only as long as an action.

use futures_util::future::{join, join_all};
use lendtab_core::address::{is_web_page, origin};
use lendtab_protocol::TabId;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::context::OnTab;
use crate::{chrome, foreground, state};

const SETTINGS: [&str; 2] = ["popups", "automaticDownloads"];

pub struct SitePermissions {
    tab: TabId,
    origin: String,
}

impl SitePermissions {
    /// Marks the tab as acting. No input is sent to it until [`Self::grant`] has finished.
    pub fn claim(tab: &OnTab) -> Option<Self> {
        let url = tab.read(|tab| tab.loading.url.clone()).ok().filter(|url| is_web_page(url))?;
        let claimed = Self { tab: tab.id, origin: origin(&url) };
        state::update(|state| *state.permitted_origins.entry(claimed.origin.clone()).or_default() += 1);
        tab.update(|tab| (tab.acting, tab.awaits_permissions) = (true, true));
        Some(claimed)
    }

    pub async fn grant(&self) {
        // A popup will take focus.
        join(foreground::before_taking(), join_all(allow(&self.origin))).await;
        state::update_tab(self.tab, |tab| tab.awaits_permissions = false);
    }
}

impl Drop for SitePermissions {
    fn drop(&mut self) {
        state::update_tab(self.tab, |tab| (tab.acting, tab.awaits_permissions) = (false, false));
        let idle = state::update(|state| {
            state.permitted_origins.entry(self.origin.clone()).and_modify(|actions| *actions -= 1);
            let idle = state.permitted_origins.get(&self.origin) == Some(&0);
            state.permitted_origins.retain(|_, actions| *actions > 0);
            idle
        });
        if idle {
            // A task of its own, so that the reply does not queue behind it in the browser.
            spawn_local(async {
                // Chrome can only clear all of an extension's rules at once.
                revoke_all();
                state::read(|state| state.permitted_origins.keys().for_each(|origin| drop(allow(origin))));
            });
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
