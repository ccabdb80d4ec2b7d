use lendtab_core::access::confirmation::PendingAction;
use lendtab_core::access::sites::{is_loopback, web_origin};
use lendtab_core::address::origin;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::commands::{StorageClear, StorageCleared};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};

use crate::act::presses;
use crate::browser::tabs::{self, TabFilter};
use crate::page::mocks::answering::is_own;
use crate::page::{capture, probe};
use crate::state::handles::OnTab;
use crate::state::registry;

impl Handle<StorageClear> for OnTab {
    async fn handle(&self, _: StorageClear) -> Result<StorageCleared> {
        capture::await_document(self).await?;
        let url = self.url()?;
        let Some(site) = web_origin(&url).filter(|_| is_loopback(&url)) else {
            let message = format!("tab {} is on {}, which is not a loopback site", self.id(), origin(&url));
            return Err(Error::new(Reason::NotLoopback, message));
        };
        if is_shared(self, &site).await? {
            let mut pending = PendingAction::at(url);
            pending.words =
                "Erase what this site has stored, which a tab of yours or of another agent also uses".into();
            presses::ask(self, &pending, None).await.map_err(|mut error| {
                error.message =
                    format!("a tab that is not this session's own is on {site}; {}", error.message);
                error
            })?;
        }
        self.call().effect.set(EffectState::Unknown);
        let cleared =
            probe::call(self, TOP_FRAME, operations::CLEAR_STORAGE, &site).await?.ok_or_else(|| {
                Error::new(Reason::PageChanged, format!("the page is no longer on {site}"))
                    .with_effect(EffectState::None)
            })?;
        self.call().effect.set(EffectState::Committed);
        if cleared.pending_databases > 0 {
            self.call()
                .note("a database that is open goes only once every tab of this site has reloaded or closed");
        }
        self.call()
            .note("reload, as the page still has what it had read. Cookies were kept: all ports share them");
        Ok(StorageCleared { tab_id: self.id(), origin: site, ..cleared })
    }
}

/// Whether someone else has the site open, and could lose work. That includes a tab that they have lent.
async fn is_shared(tab: &OnTab, site: &str) -> Result<bool> {
    let is_ours = |id| is_own(id) && registry::holder(id).as_deref() == Some(tab.session());
    Ok(tabs::query(TabFilter::All).await?.iter().any(|it| origin(&it.url) == site && !is_ours(it.id)))
}
