//! Getting a call to the browser that it is for.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use lendtab_host::Home;
use lendtab_host::client::{Endpoint, Failure, discover};
use lendtab_protocol::commands::{
    Describe, Description, SessionStart, SessionStop, SessionWrote, SessionsStopped, StopFailure,
};
use lendtab_protocol::wire::{Answer, Call, Outcome, Scope};
use lendtab_protocol::{Effect, EffectState, Error, Level, Millis, Notices, Reason, Request, Result, Spec};
use serde_json::json;

use super::call::{call_of, failed, session_of, typed};
use super::connection::{POLL_INTERVAL, RESTART_GRACE, attempt, no_browser};
use super::discovery;

pub async fn send(home: &Home, spec: &Spec, mut call: Call) -> Outcome {
    let unsent = |error| failed(spec, error, EffectState::None);
    if spec.name == SessionStart::SPEC.name {
        let start: SessionStart = typed(&call.params)?;
        let timeout =
            discovery::connect_timeout(call.scope.timeout.unwrap_or(spec.default_timeout)).map_err(unsent)?;
        let chosen =
            discovery::choose(home, &call.scope, start.browser.as_deref(), timeout).await.map_err(unsent)?;
        if let Some(name) = &start.name {
            check_name_is_free_elsewhere(home, &chosen, name, &call.scope).await.map_err(unsent)?;
        }
        return to_first_match(home, Some(&chosen), spec, &call).await;
    }
    let stops = spec.name == SessionStop::SPEC.name;
    if stops {
        let stop: SessionStop = typed(&call.params)?;
        if stop.all {
            return stop_all(home, Call { scope: Scope { session: None, ..call.scope }, ..call }).await;
        }
        call.scope.session = stop.id.or(call.scope.session);
        call.params["id"] = json!(call.scope.session);
    }
    if stops || spec.level != Level::Browser {
        session_of(&call.scope).map_err(unsent)?;
    }
    to_first_match(home, None, spec, &call).await
}

/// Enters the file that a result names in its session's receipt. The file is good whatever becomes of this.
pub async fn add_to_receipt(home: &Home, scope: Scope, result: &serde_json::Value) {
    let Scope { session, owner, tenant, .. } = scope;
    let path = result["path"].as_str().or(result["output"].as_str());
    let Some(path) = path.filter(|_| session.is_some()) else { return };
    let scope = Scope { session, owner, tenant, ..Scope::default() };
    let call = call_of(&SessionWrote { written: path.into() }, scope);
    for endpoint in discover(home).await.unwrap_or_default() {
        if let Ok((_, Ok(_))) = attempt(&endpoint, &SessionWrote::SPEC, &call).await {
            break;
        }
    }
}

/// A call goes to the first browser that knows its session, so two may not share a name.
async fn check_name_is_free_elsewhere(
    home: &Home,
    chosen: &Endpoint,
    name: &str,
    scope: &Scope,
) -> Result<()> {
    let call = call_of(&Describe {}, scope.clone());
    for other in discover(home).await?.iter().filter(|other| other.path != chosen.path) {
        if let Ok((_, Ok(answer))) = attempt(other, &Describe::SPEC, &call).await
            && typed::<Description>(&answer.result)?.sessions.iter().any(|it| it.session_id == name)
        {
            return Err(Error::new(
                Reason::SessionNameTaken,
                format!("browser {} has a session named {name}", other.id()),
            ));
        }
    }
    Ok(())
}

/// Offers the call to each host until one knows its session, and waits for a host that is restarting.
async fn to_first_match(home: &Home, only: Option<&Endpoint>, spec: &Spec, call: &Call) -> Outcome {
    let unsent = |error| failed(spec, error, EffectState::None);
    let mut give_up = Instant::now() + RESTART_GRACE;
    let mut lost = None;
    // A session implies a browser. Its host leaves no socket while Chrome restarts the worker.
    let first_host_deadline = Instant::now()
        + discovery::connect_timeout(Millis(RESTART_GRACE.as_millis() as u64)).map_err(unsent)?;
    loop {
        let (mut restarting, mut refusal, mut unknown_session) = (false, None, None);
        let endpoints = match only {
            Some(endpoint) => vec![endpoint.clone()],
            None => discover(home).await.map_err(unsent)?,
        };
        for endpoint in &endpoints {
            match attempt(endpoint, spec, call).await {
                Ok((_, Err(error))) if error.reason == Reason::SessionNotFound => {
                    unknown_session = Some(error)
                }
                Ok((_, mut outcome)) => {
                    if let Ok(Answer { notices: Notices { whereabouts: Some(place), .. }, .. }) = &mut outcome
                    {
                        place.among_several = endpoints.len() > 1;
                    }
                    return outcome;
                }
                Err(Failure::Absent) => restarting = true,
                Err(Failure::Refused(error)) => refusal = Some(error),
                // Only a read is ever sent again, and only once.
                Err(Failure::Lost(error))
                    if error.reason == Reason::ConnectionLost
                        && spec.effect == Effect::Read
                        && lost.is_none() =>
                {
                    lost = Some(error);
                    give_up = Instant::now() + RESTART_GRACE;
                }
                Err(Failure::Lost(error)) => return Err(error),
            }
        }
        let now = Instant::now();
        let coming_back = (restarting || lost.is_some()) && now < give_up;
        let awaiting_first_host = endpoints.is_empty() && now < first_host_deadline;
        if !coming_back && !awaiting_first_host {
            return Err(unsent(refusal.or(unknown_session).or(lost).unwrap_or_else(no_browser)));
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Stops the sessions of every browser, and reports them as one.
async fn stop_all(home: &Home, call: Call) -> Outcome {
    let browsers = discovery::browsers(home, &call.scope, Duration::ZERO).await?;
    let stops = browsers.iter().map(|browser| async {
        let answer = to_first_match(home, Some(&browser.endpoint), &SessionStop::SPEC, &call).await?;
        Ok((typed::<SessionsStopped>(&answer.result)?, answer.notices))
    });
    let outcomes: Vec<Result<_>> = join_all(stops).await;
    let (mut all, mut notices) = (SessionsStopped::default(), Notices::default());
    for (browser, outcome) in browsers.iter().zip(outcomes) {
        match outcome {
            Ok((one, more)) => {
                all.stopped.extend(one.stopped);
                all.failed.extend(one.failed);
                all.returned_tab_ids.extend(one.returned_tab_ids);
                all.return_failures.extend(one.return_failures);
                all.unclosed_tab_ids.extend(one.unclosed_tab_ids);
                all.receipts.extend(one.receipts);
                notices.notes.extend(more.notes);
            }
            Err(error) => {
                let message = browser.trouble(&error);
                all.failed.push(StopFailure { session_id: "*".into(), code: error.reason.code(), message });
            }
        }
    }
    Ok(Answer { result: json!(all), notices, from_file: None })
}
