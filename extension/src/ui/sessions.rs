//! The sessions, their tabs, and the person's controls over them.

use lendtab_core::address::{BLANK, is_web_page, origin};
use lendtab_core::user::panel::{HeldTab, Panel, PanelCommand, SessionSummary, age};
use web_sys::Element;

use super::dom::{button, element, group, sends, text, with};
use crate::browser::tabs::Tab;
use crate::runtime::clock;

/// Where a page is, as short as is safe: only https goes without saying.
pub fn site(url: &str) -> String {
    if url == BLANK { "Empty tab".into() } else { origin(url).trim_start_matches("https://").into() }
}

/// The controls over every session, which no request ever hides.
pub fn master_controls(panel: &Panel) -> Vec<Element> {
    let pause = sends(button("button.small", "Pause all", "Alt+P"), PanelCommand::Pause(None));
    let stop = sends(button("button.small danger", "Stop all", "Alt+X"), PanelCommand::Stop(None));
    let offered = [(!panel.pauses.all && panel.trouble.is_none(), pause), (!panel.sessions.is_empty(), stop)];
    offered.into_iter().filter_map(|(wanted, control)| wanted.then_some(control)).collect()
}

/// For screen readers.
pub fn status(panel: &Panel) -> String {
    let paused = panel.sessions.iter().filter(|it| panel.pauses.holds(&it.id)).count();
    let borrowed = panel.sessions.iter().flat_map(|it| &it.tabs).filter(|tab| tab.borrowed).count();
    format!("Sessions: {}. Paused: {paused}. Borrowed tabs: {borrowed}.", panel.sessions.len())
}

/// `front` is the tab that the person is looking at.
pub fn overview(panel: &Panel, open: &[Tab], front: Option<&Tab>) -> Vec<Element> {
    let agents = panel.sessions.iter().filter(|session| session.recording.is_none());
    let cards: Vec<_> = agents.map(|session| session_card(panel, session, open, front)).collect();
    let sessions = match (&panel.trouble, panel.sessions.is_empty()) {
        (_, false) if !cards.is_empty() => Some(section("sessions", "Sessions", cards)),
        (None, true) if !panel.pauses.any() => Some(welcome()),
        _ => None,
    };
    let parts = [
        panel.trouble.as_deref().map(trouble),
        paused(panel),
        sessions,
        front.and_then(|tab| offer(panel, tab)),
    ];
    let recordings = panel.sessions.iter().filter_map(|session| recording(session, open));
    recordings.chain(parts.into_iter().flatten()).collect()
}

fn recording(session: &SessionSummary, open: &[Tab]) -> Option<Element> {
    let purpose = session.recording.as_ref()?;
    let show = session.current_tab.map(|tab| sends(text("button", "Show"), PanelCommand::Show(tab)));
    let finish =
        sends(button("button.primary", "Finish", "Alt+F"), PanelCommand::Stop(Some(session.id.clone())));
    let parts = [
        (!purpose.is_empty()).then(|| text("blockquote", purpose)),
        Some(text(
            "p.muted",
            "Your clicks and typing in these tabs are saved for an agent to repeat. Passwords and card numbers are left out.",
        )),
        Some(group("div.card", [tab_list(session, open, "Recorded tabs")])),
        Some(group("div.buttons", show.into_iter().chain([finish]))),
    ];
    let key = format!("recording-{}", session.id);
    Some(with(
        section(&key, "You are being recorded", parts.into_iter().flatten()),
        &[("class", "recording")],
    ))
}

pub fn section(key: &str, heading: &str, parts: impl IntoIterator<Item = Element>) -> Element {
    let heading = with(text("h2", heading), &[("id", key)]);
    let section = group("section", std::iter::once(heading).chain(parts));
    with(section, &[("data-key", key), ("aria-labelledby", key)])
}

/// Prose in which “a command” is set as code.
fn with_commands(kind: &str, prose: &str) -> Element {
    let parts = prose.split(['“', '”']).enumerate();
    group(kind, parts.map(|(index, part)| text(["span", "code"][index % 2], part)))
}

fn trouble(fix: &str) -> Element {
    let after = text("p.muted", "Agents cannot reach this browser until then. It reconnects by itself.");
    section("trouble", "Not connected", [with(with_commands("p.trouble", fix), &[("role", "alert")]), after])
}

fn welcome() -> Element {
    let steps = [
        "Ask your coding agent to use “bsk” for a task in the browser. It gets a window of its own.",
        "When it needs a tab of yours, it asks you here first.",
        "Step in at any time: use its window, pause it, or take a tab back.",
    ];
    let parts = [
        text("p.ready", "Lendtab is connected and ready."),
        group("ol.steps", steps.map(|step| with_commands("li", step))),
        with_commands("p.muted", "To try it yourself, run “bsk session start” in a terminal."),
    ];
    section("welcome", "No agent is working here", parts)
}

fn paused(panel: &Panel) -> Option<Element> {
    let names: Vec<_> = panel.pauses.sessions.values().map(String::as_str).collect();
    let (heading, effect) = match panel.pauses.all {
        true => ("All agents are paused", "None can read, act or start a session until you resume.".into()),
        false => ("Paused", format!("No new session can start until you resume {}.", names.join(" and "))),
    };
    let resume = sends(button("button.small", "Resume all", "Alt+R"), PanelCommand::Resume(None));
    let notice = element("div.trouble row", &[&text("p.grow", &effect), &resume]);
    panel.pauses.any().then(|| section("paused", heading, [notice]))
}

fn session_card(panel: &Panel, session: &SessionSummary, open: &[Tab], front: Option<&Tab>) -> Element {
    let SessionSummary { id, mark, .. } = session;
    let control = |kind, label: &str, control| {
        with(sends(text(kind, label), control), &[("aria-label", &format!("{label} {mark}"))])
    };
    let is_paused = panel.pauses.holds(id);
    let name = element("h3.grow", &[&text("span", &session.owner), &text("span.muted", &format!(" · {id}"))]);
    let age = text("span.muted", &age(clock::now().saturating_sub(session.created_at_ms)));
    let title = [Some(name), is_paused.then(|| text("span.tag warn", "Paused")), Some(age)];
    let pause = match is_paused {
        false => Some(control("button.small", "Pause", PanelCommand::Pause(Some(id.clone())))),
        true if panel.pauses.all => None,
        true => Some(control("button.small", "Resume", PanelCommand::Resume(Some(id.clone())))),
    };
    let controls = [
        session.current_tab.map(|tab| control("button.small", "Show", PanelCommand::Show(tab))),
        pause,
        Some(control("button.small danger", "Stop", PanelCommand::Stop(Some(id.clone())))),
    ];
    let parts = [
        Some(group("div.row", title.into_iter().flatten())),
        session.foreground_reason.as_ref().map(|why| text("p.muted", &format!("Came to the front: “{why}”"))),
        (!session.allowed_sites.is_empty())
            .then(|| text("p.muted", &format!("You allowed it {}.", session.allowed_sites.join(", ")))),
        Some(tab_list(session, open, "Its tabs")),
        Some(group("div.buttons", controls.into_iter().flatten())),
        point(panel, session, open, front),
    ];
    let card = group("article.card session", parts.into_iter().flatten());
    with(card, &[("data-key", id), ("aria-label", mark), ("tabindex", "-1")])
}

/// For the tab that the person is looking at, if the session has it, and else for its current one.
fn point(panel: &Panel, session: &SessionSummary, open: &[Tab], front: Option<&Tab>) -> Option<Element> {
    const LABEL: &str = "Point at something…";
    let front = front.filter(|tab| session.tabs.iter().any(|held| held.id == tab.id));
    let tab = front.or_else(|| open.iter().find(|tab| Some(tab.id) == session.current_tab));
    let tab = tab.filter(|tab| is_web_page(&tab.url))?;
    let control = match panel.sessions.len() == 1 || front.is_some() {
        true => button("button.small", LABEL, "Alt+I"),
        false => text("button.small", LABEL),
    };
    let label = format!("Point at something for {}", session.mark);
    Some(with(sends(control, PanelCommand::Point(tab.id)), &[("aria-label", &label)]))
}

fn tab_list(session: &SessionSummary, open: &[Tab], label: &str) -> Element {
    let rows =
        session.tabs.iter().filter_map(|held| Some(tab_row(held, open.iter().find(|it| it.id == held.id)?)));
    with(group("ul.tabs", rows), &[("aria-label", label)])
}

fn tab_row(held: &HeldTab, tab: &Tab) -> Element {
    let lines = [
        held.borrowed.then(|| text("span.tag", "Borrowed")),
        held.terms.map(|terms| text("span.tag", terms.words())),
        held.live.then(|| text("span.tag", "Live")),
        (tab.url != BLANK).then(|| with(text("p.clip", &tab.title), &[("title", &tab.title)])),
        Some(text("p.muted", &site(&tab.url))),
        held.note.as_ref().map(|note| text("p.note clip", note)),
    ];
    let take_back = held.borrowed.then(|| {
        let label = format!("Take back {}", tab.title);
        with(
            sends(text("button.small", "Take back"), PanelCommand::TakeBack(tab.id)),
            &[("aria-label", &label)],
        )
    });
    let row =
        group("li.row", std::iter::once(group("div.grow", lines.into_iter().flatten())).chain(take_back));
    with(row, &[("data-key", &tab.id.to_string())])
}

fn offer(panel: &Panel, tab: &Tab) -> Option<Element> {
    let is_held = panel.sessions.iter().flat_map(|it| &it.tabs).any(|held| held.id == tab.id);
    if is_held || panel.sessions.is_empty() || !is_web_page(&tab.url) {
        return None;
    }
    let offers = panel.sessions.iter().map(|SessionSummary { id, mark, .. }| {
        let label = format!("Lend to {mark}");
        // With several sessions, a key could lend it to the wrong one.
        let control = if panel.sessions.len() == 1 {
            button("button", &label, "Alt+O")
        } else {
            text("button", &label)
        };
        sends(control, PanelCommand::Offer { session: id.clone(), tab: tab.id, origin: origin(&tab.url) })
    });
    let terms = format!("It could read this tab on {} and act in it as you.", site(&tab.url));
    let parts = [
        element("div", &[&text("strong.clip", &tab.title), &text("p.muted", &terms)]),
        group("div.buttons stacked", offers),
    ];
    Some(section("offer", "Lend this tab", parts))
}
