//! The life of a call: its deadline, its cancellation, and the one lease check that every page command passes.

use std::rc::Rc;

use futures_util::future::{OptionFuture, join};
use lendtab_core::session::registry;
use lendtab_protocol::commands::{dispatch_browser, dispatch_session, dispatch_tab, spec_of};
use lendtab_protocol::wire::{Answer, Call, Outcome};
use lendtab_protocol::{Effect, Error, Level, Reason, Result, Spec, Tool};
use serde_json::Value;
use serde_json::value::RawValue;
use wasm_bindgen_futures::spawn_local;

use crate::attempts::Attempt;
use crate::clock::{race, within};
use crate::context::{InSession, OnTab, Running};
use crate::dialogs::DialogAnswers;
use crate::foreground::Foreground;
use crate::highlights::Veil;
use crate::idle::Busy;
use crate::site_permissions::SitePermissions;
use crate::turn::Turn;
use crate::{clock, feed, guard, host_link, journal, lingering, oversight, secrets, state};

pub fn start(id: u64, call: Box<RawValue>) {
    state::update(|state| state.calls.insert(id));
    spawn_local(async move {
        let cancelled = state::until(|state| (!state.calls.contains(&id)).then_some(None));
        if let Some(outcome) = race(cancelled, async { Some(run(&call).await) }).await {
            state::update(|state| state.calls.remove(&id));
            host_link::reply(id, &outcome);
        }
    });
}

async fn run(call: &RawValue) -> Outcome {
    let call: Call = lendtab_core::json::parse(call.get())
        .map_err(|cause| Error::new(Reason::MalformedFrame, format!("not a call: {cause}")))?;
    match call.scope.linger {
        Some(patience) => lingering::attend(call, patience, carry_out).await,
        None => carry_out(call).await,
    }
}

async fn carry_out(Call { method, scope, params }: Call) -> Outcome {
    let spec = spec_of(&method)?;
    let running = Rc::new(Running::new(&spec, scope));
    let tab = oversight::meant_tab(&spec, &running.scope, &params);
    let line = feed::Line::begin(&spec, &running.scope, &params);
    let entry = journal::Pending::begin(&spec, &running, &params);
    let attempt = Attempt::new(&running);
    let attempted = async {
        match attempt.begin(&spec, tab, &params).await? {
            Some(first_result) => Ok(first_result),
            None => Box::pin(dispatch(&spec, &running, params)).await,
        }
    };
    // Each wrapper doubles the size of a future that is not boxed, and the stack is small.
    let work = oversight::supervise(&spec, &running.scope, tab, Box::pin(attempted));
    let result = within(running.timeout.0, work).await;
    let mut outcome = match result.unwrap_or_else(|| Err(running.timeout_error())) {
        Ok(result) => {
            Ok(Answer { result, notices: running.notices.take(), from_file: running.from_file.take() })
        }
        Err(error) if spec.effect == Effect::Read || error.effect_state.is_some() => Err(error),
        Err(error) => Err(error.with_effect(running.effect.get())),
    };
    secrets::censor(&spec, &running, &mut outcome);
    attempt.end(&outcome);
    line.into_iter().for_each(|line| line.end(&outcome, running.target.get()));
    // A retry that did nothing is no step of a trace.
    let is_repeat = outcome.as_ref().is_ok_and(|answer| answer.notices.first_attempt);
    entry.into_iter().filter(|_| !is_repeat).for_each(|entry| entry.end(&spec, &outcome));
    oversight::deliver(&spec, &running.scope, outcome)
}

async fn dispatch(spec: &Spec, running: &Rc<Running>, params: Value) -> Result<Value> {
    if matches!(spec.level, Level::Local | Level::Browser) {
        return dispatch_browser(running.as_ref(), spec.name, params).await;
    }
    let id = running.scope.session.clone();
    let id = id.ok_or_else(|| Error::new(Reason::SessionRequired, "this command needs a session"))?;
    running.enter(&id).await?;
    state::read(|state| state.registry.live_session(&id).map(drop))?;
    let _busy = Busy::begin(&id);
    let session = InSession { call: running.clone(), id };
    let stopped = state::until(|state| {
        let ended = state.registry.live_session(&session.id).err().map(|_| registry::stopped(&session.id));
        // The session may also be taken over in the middle of a call.
        ended.or_else(|| state.registry.admit(&session.id, &running.scope, clock::now()).err()).map(Err)
    });
    let work = async {
        if spec.level == Level::Session {
            session.hold_off(spec).await;
            return dispatch_session(&session, spec.name, params).await;
        }
        let tab = session.leased_tab(running.scope.tab_id).await?;
        running.jot("place", journal::place(tab.id));
        // Waiting for the person can take minutes, so it holds up no other command.
        if spec.effect == Effect::Person {
            return dispatch_tab(&tab, spec.name, params).await;
        }
        let _turn = Turn::take(&tab).await?;
        session.hold_off(spec).await;
        if spec.tool == Tool::Internal {
            return dispatch_tab(&tab, spec.name, params).await;
        }
        let deed = guard::deed_of(spec, &params);
        Box::pin(tab.guarded(spec, deed, Box::pin(tab.with_claims(spec, params)))).await
    };
    let result = race(stopped, work).await?;
    if spec.tool != Tool::Internal {
        if spec.effect != Effect::Read {
            session.announce_change(spec.level == Level::Tab, &result);
            session.announce_arrival(spec, &result);
        }
        let untold = state::update(|state| state.untold.remove(&session.id));
        running.notices.borrow_mut().absorb(untold.unwrap_or_default());
    }
    Ok(result)
}

/// Runs a page command inside all that it needs. Each guard undoes itself if the call is cancelled.
pub async fn run_on_tab(tab: &OnTab, spec: &Spec, params: Value) -> Result<Value> {
    let Some(front) = Foreground::for_command(tab).await? else {
        return Box::pin(run_prepared(tab, spec, params)).await.inspect(|_| tab.report_rung(false));
    };
    let result =
        Box::pin(run_prepared(tab, spec, params)).await.inspect(|_| tab.report_rung(!front.has_ended()));
    front.end(tab, result).await
}

async fn run_prepared(tab: &OnTab, spec: &Spec, params: Value) -> Result<Value> {
    let acts = spec.effect != Effect::Read && spec.tool != Tool::Navigate;
    tab.make_ready_to_run(spec.tool).await?;
    let permissions = acts.then(|| SitePermissions::claim(tab)).flatten();
    let _veil = if spec.tool == Tool::Screenshot { Some(Veil::over(tab).await) } else { None };
    let _answers = DialogAnswers::set(tab).await?;
    let mut command =
        Box::pin(tab.reporting_downloads(tab.learning_secrets(spec, dispatch_tab(tab, spec.name, params))));
    let grant = OptionFuture::from(permissions.as_ref().map(SitePermissions::grant));
    // These begin with a look, so the browser can grant while the page is busy with that.
    let result = if matches!(spec.tool, Tool::Pointer | Tool::Input) {
        join(&mut command, grant).await.0
    } else {
        grant.await;
        command.await
    };
    tab.await_focus_handback().await;
    if result.is_ok() {
        tab.report_dialogs()?;
    }
    result
}
