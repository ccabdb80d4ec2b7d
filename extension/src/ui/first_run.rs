//! What the popup advises until the person puts it away.

use lendtab_core::user::settings::{Change, Settings};
use web_sys::Element;

use super::dom::{button, element, sends, text, tick, with};
use super::sessions;

const PIN: &str =
    "Pin Lendtab to the toolbar, from the puzzle-piece menu. Without it, no badge shows that an agent waits.";
const OWN_TABS: &str = "Their own tabs are signed in as you too.";

pub fn section(settings: &Settings, is_pinned: bool) -> Option<Element> {
    if settings.first_run_done || settings.unreadable {
        return None;
    }
    let ask =
        tick(button("button.option", "Ask before agents use a new site", "Alt+U"), settings.ask_unlisted);
    let ask = with(ask, &[("data-key", "ask-unlisted")]);
    let parts = [
        (!is_pinned).then(|| text("p.trouble", PIN)),
        Some(element(
            "div",
            &[&sends(ask, Change::AskUnlisted(!settings.ask_unlisted)), &text("p.muted", OWN_TABS)],
        )),
        Some(element("div.buttons", &[&sends(button("button", "Got it", "Alt+G"), Change::FirstRunDone)])),
    ];
    Some(sessions::section("first-run", "Before you start", parts.into_iter().flatten()))
}
