//! What a result tells beside itself: where a change was made, a site that is new, and what happened meanwhile.

pub mod thrown;

use std::cell::RefCell;
use std::collections::BTreeMap;

use lendtab_core::address::{is_web_page, origin};
use lendtab_core::tab::undrawn::Yield;
use lendtab_protocol::policy::{Ending, ResultInfo};
use lendtab_protocol::{BrowserLocation, Effect, Error, Level, Liveness, Reason, Result, TabId, WindowId};

use super::handlers::Done;
use crate::access::gate;
use crate::browser::capabilities::Capabilities;
use crate::browser::windows;
use crate::page::mocks::telling;
use crate::runtime::clock;
use crate::state::call::CallContext;
use crate::state::handles::InSession;
use crate::state::{connection, pending_notices, registry, tab_state};
use crate::user::settings;

const FLASH_EVERY_MS: u64 = 5000;

thread_local! {
    static FLASHED_AT_MS: RefCell<BTreeMap<WindowId, u64>> = RefCell::default();
}

pub fn add(session: &InSession, info: &ResultInfo) {
    let call = session.call();
    if call.policy.is_internal {
        return;
    }
    if call.spec.effect != Effect::Read {
        announce_change(session, call.spec.level == Level::Tab && info.ending != Ending::NothingChanged);
        announce_arrival(session, info.arrived_at.as_deref());
    }
    announce_liveness(session);
    call.notices.borrow_mut().absorb(pending_notices::take(session.id()));
}

/// Says what mocks had to do with the call's tab, and that its page has tools.
pub fn add_of_tab(session: &InSession, outcome: &mut Result<Done>) {
    let call = session.call();
    let named = outcome.as_ref().ok().and_then(|(_, info)| info.tab).filter(|_| call.policy.ends_with_view);
    let reached = call.entry.borrow()["place"]["tab"].as_i64().filter(|_| call.spec.level == Level::Tab);
    let Some(tab) = named.or(reached.map(|tab| tab as TabId)) else { return };
    telling::add_to(session, tab, outcome);
    let is_heard = outcome.is_ok() && call.is_printed && !call.policy.is_internal;
    if is_heard
        && tab_state::read(tab, |it| it.tool_news.count > 0) == Some(true)
        && gate::barrier(tab).is_none()
    {
        tab_state::update(tab, |it| it.tool_news.take(&it.loading.url))
            .flatten()
            .into_iter()
            .for_each(|it| call.note(it));
    }
}

/// Says that the page is still loading: in a result, and in an error that this may explain.
pub fn with_loading<T>(call: &CallContext, mut outcome: Result<T>) -> Result<T> {
    let Some(loading) = call.still_loading.get().filter(|_| !call.policy.is_internal) else { return outcome };
    match &mut outcome {
        Ok(_) => call.note(loading),
        Err(error) if lacks_content(error) => error.message.extend(["\n", loading]),
        Err(_) => {}
    }
    outcome
}

/// Says in the same way what a hidden page has gone without.
pub fn with_stalls(call: &CallContext, tab: Option<TabId>, mut outcome: Result<Done>) -> Result<Done> {
    let yielded = match &outcome {
        _ if call.policy.is_internal || call.spec.level != Level::Tab => return outcome,
        Ok((_, info)) if info.ending == Ending::NothingChanged => Yield::NothingChanged,
        Ok(_) => Yield::Something,
        Err(error) if lacks_content(error) => Yield::Missing,
        Err(_) => return outcome,
    };
    let can_keep_live = Capabilities::get().keep_live;
    let notes = tab.and_then(|tab| {
        tab_state::update(tab, |it| Some(it.stalls.notes(it.page?, yielded, can_keep_live)))?
    });
    for note in notes.into_iter().flatten() {
        match &mut outcome {
            Ok(_) => call.note(note),
            Err(error) => error.message.extend(["\n", &note]),
        }
    }
    outcome
}

fn lacks_content(error: &Error) -> bool {
    use Reason::{AssertionFailed, OptionNotFound, SelectorNotFound, TargetNotFound, WaitTimeout};
    matches!(error.reason, AssertionFailed | WaitTimeout | SelectorNotFound | TargetNotFound | OptionNotFound)
}

/// To the agent in its result, and to the person by a flash of the window.
fn announce_change(session: &InSession, changed_page: bool) {
    let Ok((window, silent)) =
        registry::session(session.id(), |it| (it.window, it.silent || it.guest.is_some()))
    else {
        return;
    };
    session.call().notices.borrow_mut().whereabouts = Some(BrowserLocation {
        browser_instance_id: connection::instance_id(),
        browser_label: settings::read(|settings| settings.label.clone()),
        agent_window_id: window,
        among_several: false,
    });
    let Some(window) = window.filter(|_| changed_page && !silent && !session.call().scope.silent) else {
        return;
    };
    let now = clock::now();
    FLASHED_AT_MS.with_borrow_mut(|flashed| {
        flashed.retain(|_, at| now < *at + FLASH_EVERY_MS);
        flashed.entry(window).or_insert_with(|| {
            drop(windows::flash(window));
            now
        });
    });
}

/// Says how the page is kept running, if that is not what the session last heard.
fn announce_liveness(session: &InSession) {
    let call = session.call();
    let now = call.notices.borrow().running.map(|it| it.liveness).filter(|_| call.is_printed);
    let Some((now, news)) = now.zip(now.and_then(Liveness::news)) else { return };
    if registry::session(session.id(), |it| it.told_liveness.unwrap_or(Liveness::Visible) != now) == Ok(true)
    {
        _ = registry::update_session(session.id(), |it| it.told_liveness = Some(now));
        call.note(news);
    }
}

/// Tells the client when a session first reaches a site, so that it can name the flows known there.
fn announce_arrival(session: &InSession, url: Option<&str>) {
    let is_open = |url: &&str| is_web_page(url) && gate::session_barrier(session.id(), url).is_none();
    let Some(site) = url.filter(is_open).map(origin) else { return };
    if registry::session(session.id(), |it| it.sites.contains(&site)) == Ok(false) {
        _ = registry::update_session(session.id(), |it| it.sites.push(site.clone()));
        session.call().notices.borrow_mut().arrived_at = Some(site);
    }
}
