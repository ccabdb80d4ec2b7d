//! What a handler is given. Only a lease check yields an [`OnTab`], and it is the only way to a page.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use lendtab_core::view::Label;
use lendtab_protocol::wire::{FilePiece, Scope};
use lendtab_protocol::{EffectState, Error, Millis, Notices, Reason, RefId, Result, Spec, TabId};

use crate::chrome::tabs;
use crate::clock;
use crate::state::{self, State, TabState};

const HUNG_AFTER_MS: u64 = 1500;

pub fn unresponsive() -> Error {
    Error::new(
        Reason::PageUnresponsive,
        "the page does not answer: it is hung, or blocked by a dialog of the browser's",
    )
}

/// A call in progress.
pub struct Running {
    pub name: &'static str,
    pub scope: Scope,
    pub timeout: Millis,
    pub deadline_ms: u64,
    /// What a failure from here on would have done.
    pub effect: Cell<EffectState>,
    pub notices: RefCell<Notices>,
    /// What its target was called before it acted, for the feed.
    pub target: OnceCell<Label>,
    /// The controls that the person has allowed it to set off.
    pub allowed_controls: RefCell<Vec<(Option<RefId>, Label)>>,
    /// Its entry in the journal, so far.
    pub jotted: RefCell<serde_json::Value>,
    /// Since when the top frame has owed an answer.
    pub page_asked_at_ms: Cell<Option<u64>>,
    /// The top frame has yet to show that it answers at all.
    pub page_unproven: Cell<bool>,
    /// What the host is to answer with, in place of the result.
    pub from_file: Cell<Option<FilePiece>>,
    on_timeout: RefCell<Option<Error>>,
}

impl Running {
    pub fn new(spec: &Spec, scope: Scope) -> Self {
        let timeout = scope.time_allowed(spec);
        Self {
            name: spec.name,
            scope,
            timeout,
            deadline_ms: clock::now().saturating_add(timeout.0),
            effect: Cell::new(EffectState::None),
            notices: RefCell::default(),
            target: OnceCell::new(),
            allowed_controls: RefCell::default(),
            jotted: RefCell::default(),
            page_asked_at_ms: Cell::default(),
            page_unproven: Cell::default(),
            from_file: Cell::default(),
            on_timeout: RefCell::default(),
        }
    }

    pub fn note(&self, note: impl Into<String>) {
        self.notices.borrow_mut().notes.push(note.into());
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
            Error::new(Reason::DeadlineExceeded, format!("{} did not finish in {}", self.name, self.timeout))
        })
    }
}

pub struct InSession {
    pub call: Rc<Running>,
    pub id: String,
}

impl InSession {
    /// The given tab, or else the current one, if the session holds it.
    pub async fn leased_tab(&self, tab: Option<TabId>) -> Result<OnTab> {
        match state::read(|state| state.registry.authorize(&self.id, tab).map(|lease| lease.tab)) {
            Ok(id) => Ok(OnTab { call: self.call.clone(), session: self.id.clone(), id }),
            Err(refusal) => {
                if let Some(tab) = tab {
                    tabs::get(tab).await?;
                }
                Err(refusal)
            }
        }
    }
}

#[derive(Clone)]
pub struct OnTab {
    pub call: Rc<Running>,
    pub session: String,
    pub id: TabId,
}

impl OnTab {
    fn held<'a>(&self, state: &'a State) -> Result<&'a TabState> {
        let lease = state.registry.authorize(&self.session, Some(self.id));
        lease.ok().and_then(|_| state.tabs.get(&self.id)).ok_or_else(|| {
            Error::new(
                Reason::TabNotFound,
                format!("tab {} was closed or given back during the command", self.id),
            )
        })
    }

    /// Looks at what is known of the tab, as long as the lease holds.
    pub fn read<T>(&self, look: impl FnOnce(&TabState) -> T) -> Result<T> {
        state::read(|state| self.held(state).map(look))
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut TabState) -> T) -> Option<T> {
        state::update_tab(self.id, change)
    }

    /// Waits until `check` gives a value, or the lease ends.
    pub async fn until<T>(&self, mut check: impl FnMut(&TabState) -> Option<T>) -> Result<T> {
        self.until_state(|_, tab| check(tab)).await
    }

    pub async fn until_state<T>(&self, mut check: impl FnMut(&State, &TabState) -> Option<T>) -> Result<T> {
        state::until(|state| self.held(state).map(|tab| check(state, tab)).transpose()).await
    }
}
