//! What the popup, the side panel and the settings page are shown.

use lendtab_core::access::Gate;
use lendtab_core::session::registry::{Registry, Session};
use lendtab_core::user::panel::{HeldTab, Panel, SessionSummary, Update};
use lendtab_core::user::pause::Pauses;
use lendtab_core::user::settings::Settings;

use super::{feed, pauses, picks, prompts, settings};
use crate::browser::extension;
use crate::state::{connection, registry, tab_state};

pub fn current() -> Panel {
    let settings = settings::read(Settings::clone);
    let mut sessions: Vec<_> =
        registry::read(|registry| registry.sessions().map(|it| summary(it, registry, &settings)).collect());
    sessions.sort_by_key(|session| session.created_at_ms);
    Panel {
        trouble: connection::trouble(),
        prompts: prompts::awaiting_consent(),
        help: prompts::awaiting_help(),
        pick: picks::current(),
        pauses: pauses::read(Pauses::clone),
        settings,
        sessions,
    }
}

pub fn refresh() {
    extension::post_to_panels(&Update::Panel(current().into()));
}

fn summary(session: &Session, registry: &Registry, settings: &Settings) -> SessionSummary {
    let tabs = registry.leases_of(&session.id).map(|lease| {
        let gate = Gate::of_tab(settings, registry, lease.tab);
        let (terms, live) =
            tab_state::read(lease.tab, |tab| (gate.grant(&tab.loading.url), tab.live)).unwrap_or_default();
        HeldTab { id: lease.tab, borrowed: lease.is_borrowed(), terms, live, note: feed::note_of(lease.tab) }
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
        keeps_live: session.keeps_live,
        recording: session.recording.as_ref().map(|recording| recording.purpose.clone()),
    }
}
