//! The side panel's feed, and its box for messages to an agent.

use js_sys::Date;
use lendtab_core::user::feed::{Entry, Feed, Kind, Status};
use lendtab_core::user::panel::{Intent, PanelCommand, SessionSummary};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlSelectElement, KeyboardEvent};

use crate::ui::dom::{Outlet, by_id, element, group, listen, on_press, text, with};
use crate::ui::drafts::Draft;
use crate::ui::patch::fill;

pub fn show_feed(feed: &Feed) {
    let mut speaker = "";
    let lines = feed.entries().map(|entry| {
        let is_new = !entry.mark.is_empty() && std::mem::replace(&mut speaker, &entry.mark) != entry.mark;
        line(entry, is_new)
    });
    fill("feed", lines.collect());
}

fn line(entry: &Entry, names_session: bool) -> Element {
    let (state, outcome) = match &entry.status {
        Status::Pending if entry.kind == Kind::Message => ("pending", "Waiting for its next command"),
        Status::Pending => ("pending", "Working…"),
        Status::Done(outcome) => ("done", outcome.as_str()),
        Status::Failed(outcome) => ("failed", outcome.as_str()),
    };
    let (kind, words) = match entry.kind {
        Kind::Command => ("command", entry.text.clone()),
        Kind::Message => ("message", format!("You: {}", entry.text)),
        Kind::Event => ("event", entry.text.clone()),
    };
    let parts = [
        Some(text("p.written", &words)),
        entry.note.as_ref().map(|note| text("p.note", note)),
        entry.foreground.as_ref().map(|why| text("p.muted", &format!("Came to the front: “{why}”"))),
        // The tick says it to the eye.
        (!outcome.is_empty())
            .then(|| text(if outcome == "Done" { "p.unseen" } else { "p.outcome" }, outcome)),
    ];
    let at = Date::new(&(entry.at_ms as f64).into());
    let time = text("time.muted", &format!("{:02}:{:02}", at.get_hours(), at.get_minutes()));
    let body = element("div.entry", &[&group("div.grow", parts.into_iter().flatten()), &time]);
    let item = group("li", names_session.then(|| text("h3", &entry.mark)).into_iter().chain([body]));
    with(item, &[("data-key", &entry.id.to_string()), ("data-kind", kind), ("data-state", state)])
}

/// Makes the message box work, on a page that has one.
pub fn start_composer(send: &Outlet) -> Option<()> {
    let (field, recipient) = (by_id("message")?, by_id("recipient")?.unchecked_into::<HtmlSelectElement>());
    let (draft, send) = (Draft::new(field.clone(), "message"), send.clone());
    let send = move || {
        let (session, text) = (recipient.value(), draft.text());
        let is_whole = !session.is_empty() && !text.trim().is_empty();
        if is_whole && send(Intent::Command(PanelCommand::Say { session, text })) {
            draft.clear();
        }
    };
    on_press(&by_id("send")?, send.clone());
    listen(&field, "keydown", move |event| {
        let key: &KeyboardEvent = event.unchecked_ref();
        if key.key() == "Enter" && !key.shift_key() && !key.is_composing() {
            event.prevent_default();
            send();
        }
    });
    Some(())
}

pub fn show_recipients(sessions: &[SessionSummary]) {
    let option = |id: &str, name: &str| with(text("option", name), &[("value", id), ("data-key", id)]);
    let nobody = sessions.is_empty().then(|| option("", "No session yet"));
    fill("recipient", sessions.iter().map(|it| option(&it.id, &it.mark)).chain(nobody).collect());
    for control in ["recipient", "send"].into_iter().filter_map(by_id) {
        _ = control.toggle_attribute_with_force("disabled", sessions.is_empty());
    }
}
