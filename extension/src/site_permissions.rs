//! Our clicks carry no user gesture, so Chrome blocks the popups and downloads that they lead to.
//! Allowing those reaches the person's tabs on the same site too, so it ends just after the action.

use std::cell::Cell;

use futures_util::future::{join, join_all};
use lendtab_core::access::popup_grants::{Change, GRACE_MS};
use lendtab_core::address::{is_web_page, origin};
use lendtab_protocol::{Result, TabId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::context::OnTab;
use crate::{chrome, clock, foreground, state};

const SETTINGS: [&str; 2] = ["popups", "automaticDownloads"];

pub struct SitePermissions {
    tab: TabId,
    origin: String,
    granted: Cell<bool>,
}

impl SitePermissions {
    /// Marks the tab as acting. No input is sent to it until [`Self::grant`] has finished.
    pub fn claim(tab: &OnTab) -> Option<Self> {
        let url = tab.read(|tab| tab.loading.url.clone()).ok().filter(|url| is_web_page(url))?;
        tab.update(|tab| (tab.actions, tab.awaits_permissions) = (tab.actions + 1, true));
        Some(Self { tab: tab.id, origin: origin(&url), granted: Cell::new(false) })
    }

    pub async fn grant(&self) {
        self.granted.set(true);
        let allowed = apply(state::update(|state| state.permits.begin(&self.origin)));
        // A popup will take focus. The browser answers this after any earlier grant that is still on its way.
        join(foreground::before_taking(), allowed).await;
        state::update_tab(self.tab, |tab| {
            (tab.awaits_permissions, tab.permitted_origin) = (false, Some(self.origin.clone()))
        });
    }
}

/// Takes a command's permissions away while it waits for the person, which can be long.
pub async fn withheld_during<T>(tab: &OnTab, wait: impl Future<Output = Result<T>>) -> Result<T> {
    /// Its command ends the permit, so it must be running again even if the wait is cancelled.
    struct Withheld(String);
    impl Drop for Withheld {
        fn drop(&mut self) {
            drop(apply(state::update(|state| state.permits.begin(&self.0))));
        }
    }
    let origin = tab.until(|tab| (!tab.awaits_permissions).then(|| tab.permitted_origin.clone())).await?;
    let Some(origin) = origin else { return wait.await };
    let withheld = Withheld(origin);
    let change = state::update(|state| {
        let ending = state.permits.end(&withheld.0);
        state.permits.expire(ending)
    });
    drop(apply(change));
    let output = wait.await;
    drop(withheld);
    // The browser answers this after the grant.
    foreground::before_taking().await;
    output
}

impl Drop for SitePermissions {
    fn drop(&mut self) {
        let tab = self.tab;
        state::update_tab(tab, |tab| (tab.awaits_permissions, tab.permitted_origin) = (false, None));
        let ending = self.granted.get().then(|| state::update(|state| state.permits.end(&self.origin)));
        spawn_local(async move {
            clock::sleep(GRACE_MS).await;
            state::update_tab(tab, |tab| tab.actions = tab.actions.saturating_sub(1));
            if let Some(ending) = ending {
                apply(state::update(|state| state.permits.expire(ending))).await;
            }
        });
    }
}

fn apply(change: Change) -> impl Future + use<> {
    if change.clear {
        revoke_all();
    }
    join_all(change.allow.iter().flat_map(|origin| allow(origin)))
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
