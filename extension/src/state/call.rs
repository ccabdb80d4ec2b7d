//! A call in progress.

use std::cell::{Cell, OnceCell, RefCell};

use lendtab_core::access::confirmation::Labelled;
use lendtab_core::view::{Label, NodeId, Page};
use lendtab_protocol::commands::ActionFacts;
use lendtab_protocol::policy::{CallInfo, Policy};
use lendtab_protocol::wire::{FilePiece, Scope};
use lendtab_protocol::{EffectState, Error, Millis, Notices, Reason, RefId, Spec};
use serde_json::{Value, json};

use crate::runtime::clock;

const HUNG_AFTER_MS: u64 = 1500;

pub fn unresponsive() -> Error {
    Error::new(
        Reason::PageUnresponsive,
        "the page does not answer: it is hung, or blocked by a dialog of the browser's",
    )
}

pub struct CallContext {
    pub spec: Spec,
    pub policy: Policy,
    pub info: CallInfo,
    pub scope: Scope,
    /// False if the client keeps the result to itself.
    pub is_printed: bool,
    pub timeout: Millis,
    pub deadline_ms: u64,
    /// What a failure from here on would have done.
    pub effect: Cell<EffectState>,
    pub notices: RefCell<Notices>,
    /// What an action has found out, for its result or its error.
    pub facts: RefCell<ActionFacts>,
    /// What its target was called before it acted, for the feed.
    pub target: OnceCell<Label>,
    /// The element that the person allowed under `--confirm`. It takes the place of the target as it was named.
    pub confirmed_target: Cell<Option<RefId>>,
    /// The controls that the person has allowed it to set off.
    pub allowed_controls: RefCell<Vec<Labelled>>,
    /// Its entry in the journal, so far.
    pub entry: RefCell<Value>,
    /// Since when the top frame has owed an answer.
    pub page_asked_at_ms: Cell<Option<u64>>,
    /// The top frame has yet to show that it answers at all.
    pub page_unproven: Cell<bool>,
    /// What of the page was still to come when it was last read.
    pub still_loading: Cell<Option<&'static str>>,
    /// The command that tells whether its action took effect, by nothing that came before it.
    pub recheck: OnceCell<String>,
    /// What the host is to answer with, in place of the result.
    pub from_file: Cell<Option<FilePiece>>,
    on_timeout: RefCell<Option<Error>>,
}

impl CallContext {
    pub fn new(spec: Spec, policy: Policy, info: CallInfo, scope: Scope, is_printed: bool) -> Self {
        let timeout = scope.time_allowed(&spec);
        Self {
            spec,
            policy,
            info,
            scope,
            is_printed,
            timeout,
            deadline_ms: clock::now().saturating_add(timeout.0),
            effect: Cell::new(EffectState::None),
            notices: RefCell::default(),
            facts: RefCell::default(),
            target: OnceCell::new(),
            confirmed_target: Cell::default(),
            allowed_controls: RefCell::default(),
            entry: RefCell::default(),
            page_asked_at_ms: Cell::default(),
            page_unproven: Cell::default(),
            still_loading: Cell::default(),
            recheck: OnceCell::new(),
            from_file: Cell::default(),
            on_timeout: RefCell::default(),
        }
    }

    /// The session that it names, which may not be the caller's to use. Empty if it names none.
    pub fn named_session(&self) -> &str {
        self.scope.session.as_deref().unwrap_or_default()
    }

    /// Adds a fact to its entry in the journal.
    pub fn record(&self, key: &str, value: Value) {
        self.entry.borrow_mut()[key] = value;
    }

    pub fn record_target(&self, key: &str, page: &Page, node: NodeId) {
        self.record(key, json!(page.descriptor(node)));
        self.record("title", page.title().into());
        self.entry.borrow_mut()["place"]["url"] = page.url().into();
    }

    pub fn note(&self, note: impl Into<String>) {
        let (note, notes) = (note.into(), &mut self.notices.borrow_mut().notes);
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// Names what the call is waiting for, should its time run out. `None` goes back to the general error.
    pub fn on_timeout(&self, error: impl Into<Option<Error>>) {
        self.on_timeout.replace(error.into());
    }

    /// [`Self::on_timeout`], for a wait inside another. Gives the error to put back.
    pub fn swap_timeout_error(&self, error: Option<Error>) -> Option<Error> {
        self.on_timeout.replace(error)
    }

    pub fn timeout_error(&self) -> Error {
        if self.page_asked_at_ms.get().is_some_and(|asked| clock::now() > asked + HUNG_AFTER_MS) {
            return unresponsive();
        }
        self.on_timeout.take().unwrap_or_else(|| {
            Error::new(
                Reason::DeadlineExceeded,
                format!("{} did not finish in {}", self.spec.name, self.timeout),
            )
        })
    }
}
