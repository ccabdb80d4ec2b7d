//! `session start`, which chooses a browser, and `session stop`, which may be for all of them.

use std::time::Duration;

use futures_util::future::join_all;
use lendtab_host::Home;
use lendtab_host::client::{Endpoint, discover};
use lendtab_protocol::commands::{
    Describe, Description, SessionStart, SessionStop, SessionsStopped, StopFailure,
};
use lendtab_protocol::wire::{Answer, Outcome, Scope};
use lendtab_protocol::{EffectState, Error, Notices, Reason, Request, Result};
use serde_json::json;

use crate::client::{TypedCall, attempt, call_of, discovery, failed, route, typed};

pub async fn start(home: &Home, request: SessionStart, scope: Scope) -> Outcome {
    lendtab_installers::harness::skill::refresh_quietly(home);
    let chosen = choose_browser(home, &request, &scope).await;
    let chosen = chosen.map_err(|error| failed(&SessionStart::SPEC, error, EffectState::None))?;
    route::send_to(home, &chosen, TypedCall::new(request, scope)).await
}

async fn choose_browser(home: &Home, request: &SessionStart, scope: &Scope) -> Result<Endpoint> {
    let timeout = discovery::connect_timeout(scope.timeout.unwrap_or(SessionStart::SPEC.default_timeout))?;
    let chosen = discovery::choose(home, scope, request.browser.as_deref(), timeout).await?;
    if let Some(name) = &request.name {
        check_name_is_free_elsewhere(home, &chosen, name, scope).await?;
    }
    Ok(chosen)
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

pub async fn stop(home: &Home, request: SessionStop, scope: Scope) -> Outcome {
    if request.all {
        return stop_all(home, Scope { session: None, ..scope }).await;
    }
    let session = request.id.or(scope.session);
    let request = SessionStop { id: session.clone(), all: false };
    route::send(home, TypedCall::new(request, Scope { session, ..scope })).await
}

/// Stops the sessions of every browser, and reports them as one.
async fn stop_all(home: &Home, scope: Scope) -> Outcome {
    let browsers = discovery::browsers(home, &scope, Duration::ZERO).await?;
    let call = TypedCall::new(SessionStop { id: None, all: true }, scope);
    let stops = browsers.iter().map(|browser| async {
        let answer = route::send_to(home, &browser.endpoint, call.clone()).await?;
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
