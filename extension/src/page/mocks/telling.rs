//! Having results say what was not real, and where mocks do not reach.

use lendtab_core::address::is_web_page;
use lendtab_core::mocks::Trail;
use lendtab_protocol::commands::MOCKED;
use lendtab_protocol::policy::Journal;
use lendtab_protocol::{Result, TabId};
use serde_json::{Value, json};

use super::{answering, offline};
use crate::access::gate;
use crate::state::call::CallContext;
use crate::state::handles::InSession;
use crate::state::{registry, tab_state};

/// The tab's page was loaded afresh by a command that began at `started_ms`.
pub fn restart(tab: TabId, started_ms: u64) {
    if answering::has_answered(tab) {
        answering::update(|mocks| mocks.trails.get_mut(&tab).map(|trail| trail.restart(started_ms)));
    }
}

/// Adds to the result or the error of a call that ran on `tab`.
pub fn add_to<T>(session: &InSession, tab: TabId, outcome: &mut Result<(Value, T)>) {
    let call = session.call();
    let is_due = !call.policy.is_internal && (call.is_printed || call.policy.journal != Journal::Never);
    if !is_due || registry::holder(tab).as_deref() != Some(session.id()) || gate::barrier(tab).is_some() {
        return;
    }
    let is_check = is_check(call);
    let mut mocked = match answering::has_answered(tab) {
        true => answering::update(|mocks| mocks.trails.entry(tab).or_default().tell(is_check)),
        false => Vec::new(),
    };
    let mut notes = Vec::from_iter((!mocked.is_empty()).then(|| Trail::note(&mocked, is_check)));
    if is_check && offline::is_offline(tab) {
        notes.push("this was checked while `emulate --offline` was in force".into());
        mocked.push("offline".into());
    }
    if outcome.is_ok() {
        notes.extend(shortfall(session.id(), tab).map(String::from));
    }
    match outcome {
        Ok((result, _)) => {
            notes.into_iter().for_each(|note| call.note(note));
            if !mocked.is_empty() {
                result[MOCKED] = json!(mocked);
            }
        }
        Err(error) => {
            notes.iter().for_each(|note| error.message.extend(["\n", note]));
            error.data.extend((!mocked.is_empty()).then(|| (MOCKED.into(), json!(mocked))));
        }
    }
    if is_check && !mocked.is_empty() {
        call.record(MOCKED, true.into());
    }
}

fn is_check(CallContext { policy, scope, .. }: &CallContext) -> bool {
    policy.journal == Journal::Check || !scope.expect.is_empty() || !scope.require.is_empty()
}

/// Why requests of this page may reach the server although the session has mocks. It is said once for a page.
fn shortfall(session: &str, tab: TabId) -> Option<&'static str> {
    if answering::read(|mocks| mocks.is_empty()) {
        return None;
    }
    let (url, page, told) = tab_state::read(tab, |it| (it.loading.url.clone(), it.page, it.told_of_mocks))?;
    let (all, here) = answering::read(|mocks| mocks.live_count(session, &url));
    let why = match page {
        _ if all == 0 || !is_web_page(&url) => return None,
        _ if !answering::is_own(tab) => "mocks do not reach a borrowed tab, so its requests are real",
        _ if answering::mocker(tab).is_none() => "the person has switched scripts off, so no mock answers",
        _ if here < all => {
            "mocks that were added on another site do not answer here: add them again if they should"
        }
        Some(page) if !page.hooked_early => {
            "this page started before mocks could reach it, so its first requests were real; `bsk reload --hard` covers them"
        }
        _ => return None,
    };
    tab_state::update(tab, |it| it.told_of_mocks = Some(why));
    (told != Some(why)).then_some(why)
}
