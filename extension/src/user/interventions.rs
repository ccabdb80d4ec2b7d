//! What the person has said and done that agents have yet to learn, and whether they are at work in a session's tabs.

use lendtab_core::session::registry::Registry;
use lendtab_core::user::feed::{Entry, Kind, Status};
use lendtab_core::user::interventions::{Interventions, QUIET_MS};
use lendtab_protocol::{Error, FromPerson, Reason, Result, TabId};
use serde_json::json;

use super::feed;
use crate::runtime::clock;
use crate::runtime::watch::watched;
use crate::state::handles::InSession;
use crate::state::{keys, registry, tab_state};

watched! {
    static INTERVENTIONS: Interventions;
}

pub fn read<T>(read: impl FnOnce(&Interventions, &Registry) -> T) -> T {
    INTERVENTIONS.read(|interventions| registry::read(|registry| read(interventions, registry)))
}

/// Changes the interventions and stores them, so that a restarted worker finds them.
pub fn update<T>(change: impl FnOnce(&mut Interventions, &Registry) -> T) -> T {
    let output = INTERVENTIONS.update(|interventions| {
        registry::read(|registry| {
            let output = change(interventions, registry);
            interventions.sweep(registry);
            output
        })
    });
    keys::INTERVENTIONS.save(INTERVENTIONS.read(|interventions| json!(interventions)));
    output
}

/// False if too much is waiting already.
pub fn post(session: &str, item: FromPerson) -> bool {
    update(|interventions, _| interventions.post(session, item))
}

/// Posts a message, and shows it in the feed with a line on what it is about.
pub fn say(session: &str, item: FromPerson, text: String, about: Option<String>) {
    let status = match post(session, item) {
        true => Status::Pending,
        false => Status::Failed("Not sent: too many messages are waiting".into()),
    };
    feed::add(Entry { kind: Kind::Message, text, note: about, status, ..feed::entry(session) });
}

pub async fn restore() -> Result<()> {
    INTERVENTIONS.set(keys::INTERVENTIONS.load().await?.unwrap_or_default());
    Ok(())
}

/// The person has used mouse or keyboard in a tab.
pub fn on_input(tab: TabId) {
    let Some(session) = registry::holder(tab) else { return };
    let was_quiet = quiet_in_ms(&session) == 0;
    tab_state::update(tab, |tab| tab.person_input_at_ms = clock::now());
    let item = FromPerson::TookOver { tab_id: tab };
    if !read(|interventions, _| interventions.waiting(&session).contains(&item)) {
        post(&session, item);
        if was_quiet {
            feed::tell(&session, "You worked in its window");
        }
    }
}

/// How long until the person counts as having stopped work in the session's tabs.
pub fn quiet_in_ms(session: &str) -> u64 {
    let inputs = registry::tabs_of(session)
        .into_iter()
        .filter_map(|id| tab_state::read(id, |it| it.person_input_at_ms));
    (inputs.max().unwrap_or(0) + QUIET_MS).saturating_sub(clock::now())
}

pub async fn wait_for_quiet(session: &InSession) {
    if quiet_in_ms(session.id()) == 0 {
        return;
    }
    let (call, started) = (session.call(), clock::now());
    let message = format!("the person was still working in the Agent Window after {}", call.timeout);
    call.on_timeout(Error::new(Reason::PersonActive, message));
    while let wait @ 1.. = quiet_in_ms(session.id()) {
        clock::sleep(wait).await;
    }
    call.on_timeout(None);
    call.note(format!("held off for {}ms while the person worked", clock::now() - started));
}
