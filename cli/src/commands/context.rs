//! What a command is handed: who is calling, and a way to make further calls.

use futures_util::future::BoxFuture;
use lendtab_protocol::Result;
use lendtab_protocol::policy::ClientCommand;
use lendtab_protocol::wire::{Outcome, Scope};

use crate::client::{TypedCall, typed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Shell,
    /// Standard input carries the protocol, and pictures stay in the result.
    Mcp,
}

/// Runs a call as if the caller had made it.
pub trait Executor: Sync {
    /// Boxed, since the command that it runs may come back here.
    fn execute(&self, call: TypedCall, caller: Caller) -> BoxFuture<'static, Outcome>;
}

#[derive(Clone, Copy)]
pub struct Context {
    pub caller: Caller,
    pub executor: &'static dyn Executor,
}

impl Context {
    pub async fn execute(self, call: TypedCall) -> Outcome {
        self.executor.execute(call, self.caller).await
    }

    /// The reply alone, without its notices.
    pub async fn ask<R: ClientCommand>(self, request: R, scope: &Scope) -> Result<R::Reply> {
        typed(&self.execute(TypedCall::new(request, scope.clone())).await?.result)
    }
}
