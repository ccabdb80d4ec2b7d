//! The calls that a local command makes for its caller, and the notices that come back with them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lendtab_protocol::policy::ClientCommand;
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, FromPerson, Notices, Result};

use super::context::{Caller, Context};
use crate::client::{TypedCall, session_of, typed};

const FROM_PERSON: &str = "from_person";

pub struct Subcalls {
    pub caller: Caller,
    /// As for MCP, a picture stays in the result.
    pub context: Context,
    scope: Scope,
    notices: Mutex<Notices>,
}

impl Subcalls {
    /// Takes on who is asking and where. Focus, dialogs and conditions were meant for another call.
    pub fn new(asked: &Scope, context: Context) -> Self {
        let Scope { session, tab_id, owner, takeover, tenant, silent, note, .. } = asked.clone();
        let scope = Scope { session, tab_id, owner, takeover, tenant, silent, note, ..Scope::default() };
        let (caller, context) = (context.caller, Context { caller: Caller::Mcp, ..context });
        Self { caller, context, scope, notices: Mutex::default() }
    }

    pub fn scope(&self) -> Scope {
        self.scope.clone()
    }

    pub fn session(&self) -> Result<&str> {
        session_of(&self.scope)
    }

    pub async fn ask<R: ClientCommand>(&self, request: R) -> Result<R::Reply> {
        self.ask_in(self.scope(), request).await
    }

    pub async fn ask_in<R: ClientCommand>(&self, scope: Scope, request: R) -> Result<R::Reply> {
        let call = TypedCall::new(request, scope);
        let answer = self.keep_messages(self.context.execute(call).await)?;
        merge(&mut self.notices(), answer.notices);
        typed(&answer.result)
    }

    pub fn note(&self, note: String) {
        self.notices().notes.push(note);
    }

    pub fn notes(&self) -> Vec<String> {
        self.notices().notes.clone()
    }

    pub fn forget_notes(&self, is_moot: impl Fn(&str) -> bool) {
        self.notices().notes.retain(|note| !is_moot(note));
    }

    pub fn take_notices(&self) -> Notices {
        std::mem::take(&mut self.notices())
    }

    /// The person's messages are delivered once, so those on an error must outlive it.
    pub fn keep_messages<T>(&self, mut outcome: Result<T>) -> Result<T> {
        if let Err(error) = &mut outcome {
            self.notices().from_person.extend(take_from_person(error));
        }
        outcome
    }

    fn notices(&self) -> MutexGuard<'_, Notices> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Adds the notices that are told only once.
pub fn merge(all: &mut Notices, mut more: Notices) {
    all.from_person.append(&mut more.from_person);
    all.downloads.append(&mut more.downloads);
    more.notes.retain(|note| !all.notes.contains(note));
    all.absorb(more);
}

/// An error has no notices, and these are told only once.
pub fn attach(error: &mut Error, mut notices: Notices) {
    pass_on(error, std::mem::take(&mut notices.from_person));
    for line in notices.lines() {
        error.message = format!("{}\n{line}", error.message);
    }
}

/// Adds to what an error carries from the person.
pub fn pass_on(error: &mut Error, more: Vec<FromPerson>) {
    let all: Vec<_> = take_from_person(error).into_iter().chain(more).collect();
    if !all.is_empty() {
        error.pass_on(all);
    }
}

fn take_from_person(error: &mut Error) -> Vec<FromPerson> {
    error.data.remove(FROM_PERSON).and_then(|it| typed(&it).ok()).unwrap_or_default()
}
