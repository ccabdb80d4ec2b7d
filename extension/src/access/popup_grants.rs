//! Our clicks carry no user gesture, so Chrome blocks the popups and downloads that they lead to.
//! Allowing those reaches the person's tabs on the same site too, so it ends just after the action.

use std::cell::{Cell, RefCell};

use futures_util::future::{join, join_all};
use lendtab_core::access::popup_grants::{Change, GRACE_MS, PopupGrants};
use lendtab_core::address::{is_web_page, origin};
use lendtab_protocol::{Result, TabId};
use wasm_bindgen_futures::spawn_local;

use crate::browser::capabilities::Capabilities;
use crate::browser::rules;
use crate::runtime::clock;
use crate::state::handles::OnTab;
use crate::state::tab_state;
use crate::user::focus;

thread_local! {
    static GRANTS: RefCell<PopupGrants> = RefCell::default();
}

pub struct PopupGrant {
    tab: TabId,
    origin: String,
    granted: Cell<bool>,
}

impl PopupGrant {
    /// Marks the tab as acting. No input is sent to it until [`Self::grant`] has finished.
    pub fn claim(tab: &OnTab) -> Option<Self> {
        let url = tab.url().ok().filter(|url| is_web_page(url))?;
        tab.update(|tab| (tab.popups.actions, tab.popups.awaits_grant) = (tab.popups.actions + 1, true));
        Some(Self { tab: tab.id(), origin: origin(&url), granted: Cell::new(false) })
    }

    pub async fn grant(&self) {
        self.granted.set(true);
        let allowed = apply(|grants| grants.begin(&self.origin));
        // A popup will take focus. The browser answers this after any earlier grant that is still on its way.
        join(focus::before_taking(), allowed).await;
        self.note_granted(Some(self.origin.clone()));
    }

    fn note_granted(&self, origin: Option<String>) {
        tab_state::update(self.tab, |tab| {
            (tab.popups.awaits_grant, tab.popups.granted_origin) = (false, origin)
        });
    }
}

impl Drop for PopupGrant {
    fn drop(&mut self) {
        self.note_granted(None);
        let tab = self.tab;
        let ending = self.granted.get().then(|| GRANTS.with_borrow_mut(|grants| grants.end(&self.origin)));
        spawn_local(async move {
            clock::sleep(GRACE_MS).await;
            tab_state::update(tab, |tab| tab.popups.actions = tab.popups.actions.saturating_sub(1));
            if let Some(ending) = ending {
                apply(|grants| grants.expire(ending)).await;
            }
        });
    }
}

/// Takes a command's grant away while it waits for the person, which can be long.
pub async fn withheld_during<T>(tab: &OnTab, wait: impl Future<Output = Result<T>>) -> Result<T> {
    /// Its command ends the grant, so it must be in force again even if the wait is cancelled.
    struct Withheld(String);
    impl Drop for Withheld {
        fn drop(&mut self) {
            drop(apply(|grants| grants.begin(&self.0)));
        }
    }
    let origin =
        tab.until(|tab| (!tab.popups.awaits_grant).then(|| tab.popups.granted_origin.clone())).await?;
    let Some(origin) = origin else { return wait.await };
    let withheld = Withheld(origin);
    drop(apply(|grants| {
        let ending = grants.end(&withheld.0);
        grants.expire(ending)
    }));
    let output = wait.await;
    drop(withheld);
    // The browser answers this after the grant.
    focus::before_taking().await;
    output
}

fn apply<F: FnOnce(&mut PopupGrants) -> Change>(change: F) -> impl Future + use<F> {
    let change = GRANTS.with_borrow_mut(change);
    let change = if Capabilities::get().popup_grants { change } else { Change::default() };
    if change.clear {
        rules::revoke_popups();
    }
    join_all(change.allow.iter().map(|origin| rules::allow_popups(origin)))
}
