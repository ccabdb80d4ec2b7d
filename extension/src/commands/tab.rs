use lendtab_core::address::{self, BLANK};
use lendtab_core::session::receipt::Kind;
use lendtab_protocol::commands::{
    Fate, Phase, TabClose, TabClosed, TabCreate, TabCreated, TabInfo, TabKeep, TabKept, TabList, TabScope,
    TabSelect, TabSelected, Tabs,
};
use lendtab_protocol::{EffectState, Handle, Result};
use serde_json::json;

use super::navigation::checked_url;
use crate::chrome::tabs::{self, Tab};
use crate::chrome::windows;
use crate::clock::uninterrupted;
use crate::context::InSession;
use crate::dialogs::DialogAnswers;
use crate::{agent_window, guard, leases, loans, receipts, secrets, state};

impl Handle<TabList> for InSession {
    async fn handle(&self, request: TabList) -> Result<Tabs> {
        let open = tabs::query(json!({})).await?.into_iter().filter_map(|tab| self.listing(tab));
        Ok(Tabs {
            tabs: open.filter(|tab| request.scope == TabScope::All || tab.scope == request.scope).collect(),
        })
    }
}

impl InSession {
    /// How this session may see a tab. Other sessions' tabs are not its business.
    fn listing(&self, tab: Tab) -> Option<TabInfo> {
        let Tab { id: tab_id, window_id, active, incognito, mut title, mut url, .. } = tab;
        let (lease, current) = state::read(|state| {
            let current = state.registry.session(&self.id).ok().and_then(|session| session.current_tab());
            (state.registry.lease(tab_id).cloned(), current == Some(tab_id))
        });
        let scope = match &lease {
            _ if incognito => return None,
            Some(lease) if lease.session != self.id => return None,
            Some(_) => TabScope::Agent,
            None => {
                title = address::title_without_details(&title, &url);
                url = address::without_details(&url);
                TabScope::User
            }
        };
        if let Some(stand_in) = guard::closed_title(tab_id, &url) {
            (title, url) = (stand_in.into(), format!("{}/", address::origin(&url)));
        }
        let [title, url] = [title, url].map(|text| secrets::without_former(tab_id, &text));
        let borrowed = lease.is_some_and(|lease| lease.home.is_some());
        Some(TabInfo { tab_id, title, url, window_id, active, scope, borrowed, current })
    }
}

impl Handle<TabCreate> for InSession {
    async fn handle(&self, request: TabCreate) -> Result<TabCreated> {
        let url = checked_url(request.url.as_deref().unwrap_or(BLANK))?;
        self.clear_url(&url).await?;
        let session = self.id.clone();
        self.call.effect.set(EffectState::Unknown);
        let created =
            uninterrupted(async move { agent_window::new_tab(&session, request.index).await }).await?;
        if !request.no_active {
            agent_window::select(&self.id, created.id).await?;
        }
        self.call.effect.set(EffectState::Committed);
        let mut reply = TabCreated { tab_id: created.id, window_id: created.window_id, url };
        if reply.url != BLANK {
            let tab = self.leased_tab(Some(created.id)).await?;
            let _answers = DialogAnswers::set(&tab).await?;
            let loaded = tab.load(&reply.url, Phase::Load).await;
            tab.report_dialogs()?;
            let loaded = loaded.map_err(|mut error| {
                error.message = format!("opened tab {}, but {}", created.id, error.message);
                error.with_data("tab_id", created.id).with_effect(EffectState::Committed)
            });
            reply.url = loaded?.final_url;
        }
        Ok(reply)
    }
}

impl Handle<TabSelect> for InSession {
    async fn handle(&self, request: TabSelect) -> Result<TabSelected> {
        let tab_id = self.leased_tab(Some(request.tab)).await?.id;
        agent_window::select(&self.id, tab_id).await?;
        Ok(TabSelected { tab_id, window_id: tabs::get(tab_id).await?.window_id })
    }
}

impl Handle<TabClose> for InSession {
    async fn handle(&self, request: TabClose) -> Result<TabClosed> {
        let tab = self.leased_tab(Some(request.tab)).await?;
        let tab_id = tab.id;
        state::read(|state| state.registry.authorize_close(&self.id, tab_id))?;
        tab.ask_to_leave().await?;
        self.call.effect.set(EffectState::Unknown);
        agent_window::close_tab(&self.id, tab_id).await?;
        agent_window::show_current(&self.id).await;
        Ok(TabClosed { tab_id })
    }
}

/// No window has this id, so a tab that is sent there goes to the one that the person is using.
const ANY_WINDOW: i32 = -1;

impl Handle<TabKeep> for InSession {
    async fn handle(&self, request: TabKeep) -> Result<TabKept> {
        let tab_id = self.leased_tab(request.tab).await?.id;
        state::read(|state| state.registry.authorize_close(&self.id, tab_id))?;
        let session = self.id.clone();
        self.call.effect.set(EffectState::Committed);
        let kept = uninterrupted(async move {
            // It is the person's from here on, even if the move fails.
            receipts::settle((Kind::Tab, tab_id), Fate::Retained, "handed to the person");
            leases::release(tab_id);
            // Chrome moves no tab out of a popup window, and nothing of the session's is in one.
            if windows::get(tabs::get(tab_id).await?.window_id).await?.is_normal() {
                _ = tabs::ungroup(tab_id).await;
                loans::move_out(tab_id, ANY_WINDOW).await?;
                receipts::note_new_window(&session, tab_id).await;
            }
            agent_window::show_current(&session).await;
            tabs::get(tab_id).await
        });
        Ok(TabKept { tab_id, window_id: kept.await?.window_id })
    }
}
