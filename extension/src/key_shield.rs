//! Keeping the person's keys out of an agent's pages while a window has the keyboard that they did not give it.
//! `page/key-shield.js` swallows the keys.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::future::{join, join_all};
use lendtab_core::access::{HEADER_PRIORITY, MAX_NETWORK_RULES};
use lendtab_core::session::registry::Lease;
use lendtab_core::user::focus::Interruption;
use lendtab_protocol::{Result, TabId, WindowId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs};
use crate::dialogs::in_every_frame;
use crate::state::{self, State};
use crate::{attention, clock, foreground, probe};

const RULE_ID: usize = MAX_NETWORK_RULES + 1;
const POLL_MS: u64 = 100;
/// Someone who is in the midst of typing presses another key within this time.
const TYPING_PAUSE_MS: u64 = 1000;

/// Why the window came forward.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// For the agent. A key gives the keyboard back.
    Takeover,
    /// For the person to work in, so only typing that is already under way gives the keyboard back.
    Recording,
    /// For an idle person to work in. Their keys go nowhere: they may be a password meant for this page.
    Help,
}

#[derive(Clone)]
pub struct Shield {
    window: WindowId,
    session: String,
    purpose: Purpose,
    interruption: Rc<Cell<Option<Interruption>>>,
}

impl Shield {
    /// Shields the pages, and then shows `tab` and focuses the window. The shield lasts until a click, or until
    /// the window loses focus.
    pub async fn bring_forward(
        session: &str,
        window: WindowId,
        tab: Option<TabId>,
        purpose: Purpose,
    ) -> Result<Self> {
        let shield = Self { window, session: session.into(), purpose, interruption: Rc::default() };
        clock::uninterrupted(async move {
            state::update(|state| state.shields.insert(window, shield.clone()));
            shield.tell_pages().await;
            let shown = async {
                if let Some(tab) = tab {
                    tabs::update(tab, json!({ "active": true })).await?;
                }
                foreground::before_taking().await;
                foreground::focus(window).await
            };
            let shown = shown.await;
            spawn_local(shield.clone().keep_up());
            shown.map(|_| shield)
        })
        .await
    }

    pub fn interruption(&self) -> Option<Interruption> {
        self.interruption.get()
    }

    fn covers(&self, state: &State, lease: &Lease) -> bool {
        let shares_window =
            state.registry.session(&lease.session).is_ok_and(|it| it.window == Some(self.window));
        lease.session == self.session || shares_window
    }

    fn is_up(&self) -> bool {
        let is_this = |other: &Self| Rc::ptr_eq(&other.interruption, &self.interruption);
        state::read(|state| state.shields.get(&self.window).is_some_and(is_this))
    }

    async fn keep_up(self) {
        let began_ms = clock::now();
        while self.is_up() {
            let has_lapsed = self.purpose == Purpose::Recording
                && self.interruption().is_none()
                && clock::now() > began_ms + TYPING_PAUSE_MS;
            let has_keyboard = foreground::has_focus(self.window).await || attention::popup_is_open_in(self.window).await
                // The popup may have closed between the two questions.
                || foreground::has_focus(self.window).await;
            let has_ended = state::read(|state| state.registry.session(&self.session).is_err());
            if (has_lapsed || has_ended || !has_keyboard) && self.is_up() {
                return lift(self.window).await;
            }
            clock::sleep(POLL_MS).await;
        }
    }

    /// Brings this shield's pages in line with the state, and through a header the documents that they load next.
    async fn tell_pages(&self) {
        let (own, all): (Vec<_>, Vec<_>) = state::read(|state| {
            let own = state.registry.leases().filter(|lease| self.covers(state, lease));
            let all = state.registry.leases().filter(|lease| shield_over(state, lease.tab).is_some());
            (own.map(|it| (it.tab, it.session.clone())).collect(), all.map(|it| it.tab).collect())
        });
        let header = json!({ "header": "Server-Timing", "operation": "append", "value": "lendtab-shield" });
        let rule = json!({
            "id": RULE_ID,
            "priority": HEADER_PRIORITY,
            "condition": { "tabIds": all, "resourceTypes": ["main_frame", "sub_frame"] },
            "action": { "type": "modifyHeaders", "responseHeaders": [header] },
        });
        let rules = json!([{ "removeRuleIds": [RULE_ID], "addRules": Vec::from_iter((!all.is_empty()).then_some(rule)) }]);
        let told = own
            .iter()
            .map(|(tab, session)| in_every_frame(*tab, session, "shieldKeys", all.contains(tab).into()));
        _ = join(chrome::run("declarativeNetRequest.updateSessionRules", rules), join_all(told)).await;
    }
}

fn shield_over(state: &State, tab: TabId) -> Option<&Shield> {
    let lease = state.registry.lease(tab)?;
    state.shields.values().find(|shield| shield.covers(state, lease))
}

pub fn is_up_in(window: WindowId) -> bool {
    state::read(|state| state.shields.contains_key(&window))
}

/// Lets the person type in a window's pages.
pub async fn lift(window: WindowId) {
    if let Some(shield) = state::update(|state| state.shields.remove(&window)) {
        shield.tell_pages().await;
    }
}

/// A worker before this one may have left the header's rule behind.
pub fn forget_earlier() {
    chrome::send("declarativeNetRequest.updateSessionRules", json!([{ "removeRuleIds": [RULE_ID] }]));
}

/// For a new document, which the header may have missed.
pub async fn tell_frame(tab: TabId, frame: i32, session: &str) {
    if state::read(|state| shield_over(state, tab).is_some()) {
        _ = probe::run(tab, frame, session, "shieldKeys", "true").await;
    }
}

/// A shielded page has had a key or a click.
pub fn on_interruption(tab: TabId, interruption: Interruption) {
    let Some(shield) = state::read(|state| shield_over(state, tab).cloned()) else {
        // The page has outlived its shield, or the worker that raised it.
        let session =
            state::read(|state| Some(state.registry.lease(tab)?.session.clone())).unwrap_or_default();
        return spawn_local(async move { in_every_frame(tab, &session, "shieldKeys", false.into()).await });
    };
    let is_first = shield.interruption().is_none();
    if is_first {
        shield.interruption.set(Some(interruption));
    }
    if is_first && shield.purpose == Purpose::Takeover {
        let note = interruption.words().into();
        state::update(|state| state.untold.entry(shield.session.clone()).or_default().notes.push(note));
    }
    spawn_local(async move {
        match interruption {
            Interruption::Click => lift(shield.window).await,
            Interruption::Key if is_first && shield.purpose != Purpose::Help => {
                _ = foreground::step_back(shield.window).await;
            }
            Interruption::Key => {}
        }
    });
}
