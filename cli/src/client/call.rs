//! Making a call of a request, and a reply of a result.

use lendtab_protocol::commands::{AnyCommand, FOLLOWS_UNREAD, UNPRINTED};
use lendtab_protocol::policy::Declaration;
use lendtab_protocol::wire::{Call, Scope};
use lendtab_protocol::{Effect, EffectState, Error, Level, Reason, Request, Result, Spec};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A call whose arguments have their own type. It becomes a [`Call`] only as it is sent.
#[derive(Debug, Clone)]
pub struct TypedCall {
    pub command: AnyCommand,
    pub scope: Scope,
}

impl TypedCall {
    pub fn new(request: impl Into<AnyCommand>, scope: Scope) -> Self {
        Self { command: request.into(), scope }
    }

    pub fn declaration(&self) -> &'static Declaration {
        self.command.declaration()
    }

    pub fn into_wire(self) -> Call {
        let mut params = self.command.params();
        let in_session = matches!(self.declaration().spec.level, Level::Session | Level::Tab);
        for (key, flag) in [(FOLLOWS_UNREAD, &IS_LATER_STEP), (UNPRINTED, &IS_UNPRINTED)] {
            if let (Ok(true), Some(params)) = (flag.try_with(|&it| it && in_session), params.as_object_mut())
            {
                params.insert(key.into(), true.into());
            }
        }
        Call { method: self.declaration().spec.name.into(), params, scope: self.scope }
    }
}

tokio::task_local! {
    static IS_LATER_STEP: bool;
    static IS_UNPRINTED: bool;
}

/// Runs a step of a batch. Every call that a later step makes says so, and a released `Scope` has no field for that.
pub async fn as_step<T>(is_later: bool, step: impl Future<Output = T>) -> T {
    IS_LATER_STEP.scope(is_later, IS_UNPRINTED.scope(false, step)).await
}

/// Runs a command that keeps the results of its own calls to itself, as a replay does.
pub async fn unprinted<T>(command: impl Future<Output = T>) -> T {
    IS_UNPRINTED.scope(true, command).await
}

/// Says what a failed command did, unless it is a read or the error already says.
pub fn failed(spec: &Spec, error: Error, state: EffectState) -> Error {
    if spec.effect == Effect::Read || error.effect_state.is_some() { error } else { error.with_effect(state) }
}

pub fn call_of<R: Request>(request: &R, scope: Scope) -> Call {
    Call { method: R::SPEC.name.into(), scope, params: json!(request) }
}

pub fn session_of(scope: &Scope) -> Result<&str> {
    scope.session.as_deref().ok_or_else(|| Error::new(Reason::SessionRequired, "no session was given"))
}

/// A call's parameters or result as their own type.
pub fn typed<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|cause| {
        Error::new(Reason::MalformedFrame, format!("the message is not what this bsk expects: {cause}"))
            .with_hint(Reason::UnknownMethod.hint())
    })
}
