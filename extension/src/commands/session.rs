use lendtab_core::focus::check_reason;
use lendtab_core::registry::Session;
use lendtab_protocol::commands::{Interaction, SessionStart, SessionStarted, SessionStop, SessionsStopped};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};

use crate::clock::{self, uninterrupted};
use crate::context::Running;
use crate::sessions::stop;
use crate::{agent_window, foreground, state};

impl Handle<SessionStart> for Running {
    async fn handle(&self, request: SessionStart) -> Result<SessionStarted> {
        let reason = self.scope.foreground.as_deref().map(check_reason).transpose()?;
        let id = state::update_registry(|registry| {
            let id = registry.unused_id(js_sys::Math::random);
            let mut session = Session::new(id.clone(), request.agent.as_deref(), clock::now());
            session.idle_limit = request.idle.unwrap_or(session.idle_limit);
            registry.add_session(session);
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
                    borrow_confirmation: state::read(|state| {
                        if state.settings.borrow_confirmation { "always" } else { "never" }
                    })
                    .into(),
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
