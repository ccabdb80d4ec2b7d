use lendtab_core::focus::check_reason;
use lendtab_core::registry::Session;
use lendtab_protocol::commands::{
    Interaction, ReturnFailure, SessionStart, SessionStarted, SessionStop, SessionsStopped,
};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};

use crate::clock::{self, uninterrupted, within};
use crate::context::Running;
use crate::{agent_window, dialogs, foreground, loans, state};

/// A hung page or an open dialog delays its tab's closing. Stopping does not wait for that.
const CLOSE_PATIENCE_MS: u64 = 1600;
const WAIVER_PATIENCE_MS: u64 = 250;

impl Handle<SessionStart> for Running {
    async fn handle(&self, request: SessionStart) -> Result<SessionStarted> {
        let reason = self.scope.foreground.as_deref().map(check_reason).transpose()?;
        let id = state::update_registry(|registry| {
            let id = registry.unused_id(js_sys::Math::random);
            registry.add_session(Session::new(id.clone(), request.agent.as_deref(), clock::now()));
            id
        });
        self.effect.set(EffectState::Unknown);
        let size = request.width.zip(request.height).map(|(width, height)| (width as i32, height as i32));
        uninterrupted(async move {
            let opened = agent_window::open(&id, size).await;
            if opened.is_err() {
                stop(&id, &mut SessionsStopped::default()).await;
            }
            let agent_window_id = opened?.window_id;
            if let Some(reason) = reason {
                foreground::raise(&id, agent_window_id, reason).await?;
            }
            Ok(SessionStarted {
                agent_window_id,
                session_id: id,
                browser_instance_id: state::read(|state| state.instance_id.clone()),
                interaction: Interaction {
                    borrow_confirmation: "always".into(),
                    request_help: "disabled".into(),
                },
            })
        })
        .await
    }
}

impl Handle<SessionStop> for Running {
    async fn handle(&self, request: SessionStop) -> Result<SessionsStopped> {
        let ids = state::read(|state| match request.id.or(self.scope.session.clone()) {
            _ if request.all => Ok(state.registry.sessions().map(|session| session.id.clone()).collect()),
            Some(id) => state.registry.session(&id).map(|_| vec![id.clone()]),
            None => Err(Error::new(Reason::SessionRequired, "name a session to stop, or pass --all")),
        })?;
        self.effect.set(EffectState::Unknown);
        uninterrupted(async move {
            let mut report = SessionsStopped::default();
            for id in ids {
                stop(&id, &mut report).await;
            }
            Ok(report)
        })
        .await
    }
}

/// Returns the session's borrowed tabs, closes its own, and forgets it.
async fn stop(id: &str, report: &mut SessionsStopped) {
    _ = state::update_registry(|registry| registry.session_mut(id).map(|session| session.stopping = true));
    let (borrowed, own): (Vec<_>, Vec<_>) = state::until(|state| {
        let at_rest = state.registry.leases_of(id).all(|lease| !lease.in_transit);
        at_rest.then(|| state.registry.leases_of(id).rev().cloned().partition(|lease| lease.home.is_some()))
    })
    .await;
    for lease in borrowed {
        match loans::send_home(lease.tab).await {
            Ok(_) => report.returned_tab_ids.push(lease.tab),
            Err(Error { reason, message, .. }) => {
                report.return_failures.push(ReturnFailure {
                    tab_id: lease.tab,
                    code: reason.code(),
                    message,
                });
            }
        }
    }
    let closing = own.iter().map(|lease| {
        within(CLOSE_PATIENCE_MS, async {
            within(WAIVER_PATIENCE_MS, dialogs::waive_guard(lease.tab, id)).await;
            agent_window::close_tab(id, lease.tab).await
        })
    });
    futures_util::future::join_all(closing).await;
    let left: Vec<_> = state::read(|state| state.registry.leases_of(id).map(|lease| lease.tab).collect());
    left.iter().copied().for_each(crate::leases::release);
    state::update_registry(|registry| registry.remove_session(id));
    state::update(|state| (state.clipboards.remove(id), state.untold.remove(id)));
    report.stopped.push(id.into());
    report.unclosed_tab_ids.extend(left);
}
