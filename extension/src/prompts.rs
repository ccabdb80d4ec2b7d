//! Getting the person's attention, and hearing their answer.

use std::collections::BTreeSet;

use lendtab_core::session::registry::Session;
use lendtab_core::user::consent::{ALLOW_DELAY_MS, Decision, Prompt};
use lendtab_core::user::help::HelpPrompt;
use lendtab_core::user::panel::{HeldTab, Intent, Panel, SessionSummary, Update};
use lendtab_protocol::text::{one_line, shorten};
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, bridge};
use crate::state::{self, State};
use crate::{attention, clock, controls};

const DENY_BUTTON: u8 = 1;

fn panel(state: &State) -> Panel {
    let summary = |session: &Session| {
        let tabs = state.registry.leases_of(&session.id).map(|lease| HeldTab {
            id: lease.tab,
            borrowed: lease.home.is_some(),
            terms: state.tabs.get(&lease.tab).and_then(|tab| state.gate(lease.tab).grant(&tab.loading.url)),
            live: state.tabs.get(&lease.tab).is_some_and(|tab| tab.live),
            note: state.feed.note_of(lease.tab).map(String::from),
        });
        SessionSummary {
            id: session.id.clone(),
            owner: session.who().unwrap_or_else(|| "Agent".into()),
            mark: session.mark(),
            created_at_ms: session.created_at_ms,
            tabs: tabs.collect(),
            current_tab: session.current_tab(),
            allowed_sites: session.allowed_sites.iter().map(ToString::to_string).collect(),
            foreground_reason: session.foreground_reason.clone(),
            recording: session.recording.as_ref().map(|recording| recording.purpose.clone()),
        }
    };
    let mut sessions: Vec<_> = state.registry.sessions().map(summary).collect();
    sessions.sort_by_key(|session| session.created_at_ms);
    Panel {
        trouble: state.trouble.clone(),
        prompts: state.consent.pending().cloned().collect(),
        help: state.help.values().filter(|(_, answer)| answer.is_none()).map(|(it, _)| it.clone()).collect(),
        settings: state.settings.clone(),
        pauses: state.pauses.clone(),
        sessions,
    }
}

pub fn refresh_panels() {
    bridge::post_to_panels(&json!(Update::Panel(state::read(panel).into())).to_string());
}

/// Keeps the badge, the notifications, the context menu and any open popup in step with the state.
pub async fn keep_person_informed() {
    // A worker before this one may have left some behind.
    let stale: serde_json::Map<_, _> =
        chrome::call("notifications.getAll", json!([])).await.unwrap_or_default();
    stale.keys().for_each(|id| chrome::send("notifications.clear", json!([id])));
    attention::reset_popup();
    let mut shown = Panel::default();
    show_badge(badge(&shown));
    controls::list_in_menu(&[]);
    loop {
        let next = state::until(|state| Some(panel(state)).filter(|next| *next != shown)).await;
        let (before, now) = (notification_ids(&shown), notification_ids(&next));
        for gone in before.difference(&now) {
            chrome::send("notifications.clear", json!([gone]));
            state::update(|state| state.notification_left_at_ms = clock::now());
        }
        next.prompts.iter().filter(|prompt| !before.contains(&prompt.id.to_string())).for_each(announce);
        next.help.iter().filter(|prompt| !before.contains(&help_id(prompt))).for_each(announce_help);
        if badge(&next) != badge(&shown) {
            show_badge(badge(&next));
        }
        if next.sessions.iter().map(|it| &it.id).ne(shown.sessions.iter().map(|it| &it.id)) {
            controls::list_in_menu(&next.sessions);
        }
        refresh_panels();
        shown = next;
    }
}

fn notification_ids(panel: &Panel) -> BTreeSet<String> {
    panel.prompts.iter().map(|prompt| prompt.id.to_string()).chain(panel.help.iter().map(help_id)).collect()
}

fn help_id(prompt: &HelpPrompt) -> String {
    format!("help {}", prompt.id)
}

/// Its text, its colour and the button's title.
type Badge = (String, &'static str, &'static str);

fn badge(panel: &Panel) -> Badge {
    const ALERT: &str = "#c5221f";
    match panel.prompts.len() + panel.help.len() {
        0 if panel.trouble.is_some() => ("!".into(), ALERT, "Lendtab is not connected"),
        0 if panel.pauses.any() => ("II".into(), "#8a5a00", "Lendtab is paused"),
        0 if panel.sessions.iter().any(|it| it.recording.is_some()) => {
            ("REC".into(), ALERT, "Lendtab is recording")
        }
        0 => (String::new(), ALERT, "Lendtab"),
        count if panel.prompts.is_empty() => (count.to_string(), ALERT, "An agent asks for your help"),
        count => (count.to_string(), ALERT, "An agent asks for your consent"),
    }
}

fn show_badge((text, colour, title): Badge) {
    chrome::send("action.setBadgeBackgroundColor", json!([{ "color": colour }]));
    chrome::send("action.setBadgeText", json!([{ "text": text }]));
    chrome::send("action.setTitle", json!([{ "title": title }]));
}

fn announce_help(prompt: &HelpPrompt) {
    let asked = shorten(&one_line(prompt.title.as_ref().unwrap_or(&prompt.prompt)), 100);
    let notification = json!({
        "type": "basic",
        "iconUrl": "icon-128.png",
        "title": format!("{} asks for your help", prompt.agent.as_deref().unwrap_or("An agent")),
        "message": format!("{asked}\nPress Alt+Shift+L in the browser to go there and to answer."),
        "buttons": [{ "title": "Review" }],
        "requireInteraction": true,
    });
    notify(help_id(prompt), notification);
}

fn announce(prompt: &Prompt) {
    // No Allow here: a notification can appear under the pointer, and cannot be inert at first.
    let notification = json!({
        "type": "basic",
        "iconUrl": "icon-128.png",
        "title": prompt.headline(),
        "message": format!("{}\nPress Alt+Shift+L in the browser to answer.", prompt.origin),
        "buttons": [{ "title": "Review" }, { "title": "Deny" }],
        "requireInteraction": true,
    });
    notify(prompt.id.to_string(), notification);
    spawn_local(attention::offer_popup());
}

fn notify(id: String, notification: Value) {
    spawn_local(async move {
        _ = chrome::run("notifications.create", json!([id, notification])).await;
        // Chrome first loads the icon, and ignores a `clear` that comes meanwhile.
        if !notification_ids(&state::read(panel)).contains(&id) {
            chrome::send("notifications.clear", json!([id]));
        }
    });
}

pub fn on_intent(intent: Intent) {
    let answer = |id, verdict| state::update(|state| state.consent.answer(id, verdict, clock::now()));
    match intent {
        Intent::Shown(id) => state::update(|state| state.consent.shown(id, clock::now())),
        Intent::Choose(id, choices) => state::update(|state| state.consent.choose(id, choices)),
        Intent::Allow(id) => answer(id, Decision::Allowed),
        Intent::Deny(id) => answer(id, Decision::Denied),
        Intent::Helped(id, given) => {
            state::update(|state| _ = state.help.get_mut(&id).map(|(_, answer)| answer.get_or_insert(given)));
        }
        Intent::Change(change) => crate::settings::change(change),
        Intent::Command(control) => controls::operate(control),
    }
}

pub fn on_notification_clicked(id: &str, button: u8) {
    let (helped, has_shifted) = state::read(|state| {
        let helped =
            state.help.values().find(|(prompt, _)| help_id(prompt) == id).map(|(prompt, _)| prompt.tab);
        (helped, clock::now() < state.notification_left_at_ms + ALLOW_DELAY_MS)
    });
    match id.parse() {
        // This one may have slid into the place of the one that the click was meant for.
        Ok(id) if button == DENY_BUTTON && !has_shifted => on_intent(Intent::Deny(id)),
        _ => spawn_local(async move {
            if let Some(tab) = helped {
                _ = controls::show(tab).await;
            }
            _ = attention::open_popup().await;
        }),
    }
}
