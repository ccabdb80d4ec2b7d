//! What a handler is given. Only a lease check yields an [`OnTab`], and it is the only way to a page.

use std::rc::Rc;

use lendtab_protocol::commands::Locate;
use lendtab_protocol::policy::{CallInfo, Command};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Reason, Request, Result, TabId};

use super::call::CallContext;
use super::registry;
use super::tab_state::{self, TabState};
use crate::browser::tabs;
use crate::runtime::watch;

pub struct InSession {
    call: Rc<CallContext>,
    id: String,
}

impl InSession {
    /// For a caller who has been admitted to the session.
    pub fn new(call: Rc<CallContext>, id: String) -> Result<Self> {
        registry::read(|registry| registry.live_session(&id).map(drop))?;
        Ok(Self { call, id })
    }

    pub fn call(&self) -> &CallContext {
        &self.call
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The given tab, or else the current one, if the session holds it.
    pub async fn leased_tab(&self, tab: Option<TabId>) -> Result<OnTab> {
        match registry::read(|registry| registry.authorize(&self.id, tab).map(|lease| lease.tab)) {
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
    call: Rc<CallContext>,
    session: String,
    id: TabId,
}

impl OnTab {
    /// For work that no agent has asked for, such as naming what the person points at. It passes the same checks.
    pub fn outside_call(session: &str, id: TabId) -> Result<Self> {
        registry::read(|registry| registry.authorize(session, Some(id)).map(drop))?;
        let scope = Scope { session: Some(session.into()), ..Default::default() };
        let call = CallContext::new(Locate::SPEC, Locate::POLICY, CallInfo::plain(""), scope, false);
        Ok(Self { call: Rc::new(call), session: session.into(), id })
    }

    pub fn call(&self) -> &CallContext {
        &self.call
    }

    pub fn session(&self) -> &str {
        &self.session
    }

    pub fn id(&self) -> TabId {
        self.id
    }

    pub fn in_session(&self) -> InSession {
        InSession { call: self.call.clone(), id: self.session.clone() }
    }

    /// Reads what is known of the tab, as long as the lease holds.
    pub fn read<T>(&self, read: impl FnOnce(&TabState) -> T) -> Result<T> {
        self.is_held().then(|| tab_state::read(self.id, read)).flatten().ok_or_else(|| self.lost())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut TabState) -> T) -> Option<T> {
        tab_state::update(self.id, change)
    }

    /// Waits until `check` gives a value, or the lease ends.
    pub async fn until<T>(&self, mut check: impl FnMut(&TabState) -> Option<T>) -> Result<T> {
        watch::until(|| self.read(&mut check).transpose()).await
    }

    pub fn url(&self) -> Result<String> {
        self.read(|tab| tab.loading.url.clone())
    }

    fn is_held(&self) -> bool {
        registry::read(|registry| registry.authorize(&self.session, Some(self.id)).is_ok())
    }

    fn lost(&self) -> Error {
        Error::new(
            Reason::TabNotFound,
            format!("tab {} was closed or given back during the command", self.id),
        )
    }
}
