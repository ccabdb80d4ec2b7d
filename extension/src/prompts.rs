//! Getting the person's attention, and hearing their answer.

use lendtab_core::consent::{Prompt, Verdict};
use lendtab_core::panel::{Intent, Panel, SessionSummary};
use lendtab_protocol::Result;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, bridge, windows};
use crate::state::{self, State};
use crate::{clock, foreground};

const DENY_BUTTON: u8 = 1;

fn panel(state: &State) -> Panel {
    let sessions = state.registry.sessions().map(|session| {
        let (borrowed, own): (Vec<_>, Vec<_>) =
            state.registry.leases_of(&session.id).partition(|lease| lease.home.is_some());
        SessionSummary {
            mark: session.mark(),
            own_tabs: own.len(),
            borrowed_tabs: borrowed.len(),
            foreground_reason: session.foreground_reason.clone(),
        }
    });
    let prompts = state.consent.pending().cloned().collect();
    Panel {
        trouble: state.trouble.clone(),
        settings: state.settings.clone(),
        prompts,
        sessions: sessions.collect(),
    }
}

pub fn refresh_panels() {
    bridge::post_to_panels(&json!(state::read(panel)).to_string());
}

/// Keeps the badge, the notifications and any open popup in step with the state.
pub async fn keep_person_informed() {
    // A worker before this one may have left some behind.
    let stale: serde_json::Map<_, _> =
        chrome::call("notifications.getAll", json!([])).await.unwrap_or_default();
    stale.keys().for_each(|id| chrome::send("notifications.clear", json!([id])));
    let mut shown = Panel::default();
    loop {
        show_badge(&shown);
        let next = state::until(|state| Some(panel(state)).filter(|next| *next != shown)).await;
        let missing_from = |panel: &Panel, prompt: &Prompt| panel.prompts.iter().all(|it| it.id != prompt.id);
        for gone in shown.prompts.iter().filter(|prompt| missing_from(&next, prompt)) {
            chrome::send("notifications.clear", json!([gone.id.to_string()]));
        }
        next.prompts.iter().filter(|prompt| missing_from(&shown, prompt)).for_each(announce);
        refresh_panels();
        shown = next;
    }
}

fn show_badge(panel: &Panel) {
    let (text, title) = match panel.prompts.len() {
        0 if panel.trouble.is_some() => ("!".into(), "Lendtab is not connected"),
        0 => (String::new(), "Lendtab"),
        count => (count.to_string(), "An agent asks to borrow a tab"),
    };
    chrome::send("action.setBadgeBackgroundColor", json!([{ "color": "#c5221f" }]));
    chrome::send("action.setBadgeText", json!([{ "text": text }]));
    chrome::send("action.setTitle", json!([{ "title": title }]));
}

fn announce(prompt: &Prompt) {
    // No Allow here: a notification can appear under the pointer, and cannot be inert at first.
    let notification = json!({
        "type": "basic",
        "iconUrl": "icon-128.png",
        "title": format!("{} asks to borrow a tab", prompt.agent.as_deref().unwrap_or("An agent")),
        "message": format!("{}\nPress Alt+Shift+L in the browser to answer.", prompt.origin),
        "buttons": [{ "title": "Review" }, { "title": "Deny" }],
        "requireInteraction": true,
    });
    chrome::send("notifications.create", json!([prompt.id.to_string(), notification]));
    spawn_local(async { _ = open_popup(false).await });
}

/// Opens the popup in the focused window. With `raise`, a window is focused first if none is.
async fn open_popup(raise: bool) -> Result<()> {
    let normal =
        windows::all().await?.into_iter().filter(|window| window.is_normal() && (raise || window.focused));
    let is_personal = |id| !state::read(|state| state.registry.is_agent_window(id));
    let Some(window) = normal.max_by_key(|window| (window.focused, is_personal(window.id))) else {
        return Ok(());
    };
    if raise {
        foreground::focus(window.id).await?;
    }
    chrome::run("action.openPopup", json!([{ "windowId": window.id }])).await
}

pub fn on_intent(intent: Intent) {
    let answer = |id, verdict| state::update(|state| state.consent.answer(id, verdict, clock::now()));
    match intent {
        Intent::Shown(id) => state::update(|state| state.consent.shown(id, clock::now())),
        Intent::Change(change) => crate::settings::change(change),
        Intent::Allow(id) => answer(id, Verdict::Allowed),
        Intent::Deny(id) => answer(id, Verdict::Denied),
    }
}

pub fn on_notification_clicked(id: &str, button: u8) {
    match id.parse() {
        Ok(id) if button == DENY_BUTTON => on_intent(Intent::Deny(id)),
        _ => spawn_local(async { _ = open_popup(true).await }),
    }
}
