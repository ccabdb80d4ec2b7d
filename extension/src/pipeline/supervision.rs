//! How the person's interventions bear on a call: what they refuse, hold off, and add to its outcome.

use lendtab_core::user::feed::{Entry, Kind, Status};
use lendtab_protocol::policy::ResultInfo;
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{Level, Reason, Result, TabId};

use crate::runtime::clock::race;
use crate::runtime::watch;
use crate::state::call::CallContext;
use crate::state::handles::InSession;
use crate::state::registry;
use crate::user::{feed, interventions, pauses};

/// The tab that the agent believes a call is about.
pub fn meant_tab(call: &CallContext) -> Option<TabId> {
    match call.spec.level {
        Level::Tab => call.scope.tab_id.or_else(|| {
            interventions::read(|interventions, registry| {
                interventions.meant_tab(registry, call.scope.session.as_ref()?)
            })
        }),
        _ => call.info.tab,
    }
}

/// The session that a call names, unless it is someone else's.
fn callers_session(CallContext { scope, .. }: &CallContext) -> Option<&str> {
    scope.session.as_deref().filter(|id| interventions::read(|it, registry| it.concern(registry, id, scope)))
}

/// Runs `work`, unless or until the person pauses, stops the session or takes the tab back.
pub async fn unless_stopped<T>(
    call: &CallContext,
    tab: Option<TabId>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let check = || {
        let session = callers_session(call);
        session.map_or(Ok(()), |id| interventions::read(|it, registry| it.check(registry, id, tab)))?;
        // A session that is not here may be another browser's.
        let session = session.filter(|id| registry::session(id, |_| ()).is_ok());
        pauses::read(|pauses| pauses.check(call.policy.while_paused, session))
    };
    if call.spec.level == Level::Browser {
        // Starting and stopping run to their end regardless.
        check()?;
        return work.await;
    }
    race(watch::until(|| check().err().map(Err)), work).await
}

pub async fn yield_to_person(session: &InSession) {
    if session.call().policy.yields_to_person {
        interventions::wait_for_quiet(session).await;
    }
}

/// Adds what the person has said and done to an outcome, good or bad.
pub fn deliver(call: &CallContext, mut outcome: Outcome, info: &ResultInfo) -> Outcome {
    if let Some((new_session, false)) = &info.started {
        interventions::update(|interventions, _| interventions.forget(new_session));
    }
    let Some(session) = callers_session(call) else { return outcome };
    let refused_tab = outcome.as_ref().is_err_and(|error| error.reason == Reason::TabTakenBack);
    if refused_tab || (call.policy.chooses_tab && outcome.is_ok()) {
        interventions::update(|interventions, _| {
            interventions.reorient(session);
            info.tab.inspect(|&tab| interventions.lend(session, tab));
        });
    }
    // The client keeps the answer to an internal call to itself, but not its error.
    let is_seen = !call.policy.is_internal || outcome.is_err();
    if !is_seen || interventions::read(|interventions, _| interventions.waiting(session).is_empty()) {
        return outcome;
    }
    let items = interventions::update(|interventions, _| interventions.collect(session));
    let is_message = |entry: &Entry| entry.kind == Kind::Message && entry.session == session;
    feed::settle(is_message, |entry| entry.status = Status::Done("Delivered".into()));
    match &mut outcome {
        Ok(answer) => answer.notices.from_person = items,
        Err(error) => error.pass_on(items),
    }
    outcome
}
