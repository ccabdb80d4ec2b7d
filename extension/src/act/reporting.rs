//! Saying what came of an action.

use lendtab_core::address::to_load;
use lendtab_protocol::Result;
use lendtab_protocol::commands::{Acted, NewTab};
use serde_json::json;

use super::Action;
use crate::agent_window;
use crate::chrome::tabs;
use crate::clock::uninterrupted;

const CHANGES_TOKENS: usize = 800;
const NEW_PAGE_TOKENS: usize = 1500;

/// Signs of a reaction that the page's text does not show.
#[derive(Default)]
pub struct Unseen {
    pub requests: u32,
    pub restyled: bool,
    pub edited: bool,
    pub scrolled: bool,
    /// How far what was dragged has moved.
    pub moved: Option<(i32, i32)>,
    pub asks_for_file: bool,
    /// The pointer may have been on a canvas.
    pub drawn: bool,
    /// The input was meant to set something off, so no reaction calls for advice.
    pub expected: bool,
}

impl Action<'_> {
    /// Settles and reports.
    pub async fn finish(mut self) -> Result<Acted> {
        let readable = self.look_again(None).await?;
        self.into_report(readable).await
    }

    /// Reports on the latest look, which `readable` says was possible.
    pub async fn into_report(mut self, readable: bool) -> Result<Acted> {
        self.report.new_tabs = self.new_tabs().await?;
        self.tab.account_for_downloads(&mut self.report, self.started_ms).await;
        let asked_for_file = self.unseen.asks_for_file && matches!(self.tab.call.name, "click" | "press");
        if asked_for_file {
            let target = self.report.used_ref.as_deref().unwrap_or("TARGET");
            self.tab.call.note(format!("this asks for a file: use `bsk upload {target} --file PATH`"));
        }
        let arrival = self.tab.read(|tab| (tab.loading.replaced_since(self.mark), tab.loading.url.clone()));
        let (replaced, url) = arrival.unwrap_or((false, self.url_before.clone()));
        self.report.navigated_to = (replaced || url != self.url_before).then_some(url);
        if readable {
            let after = self.page.outline();
            let changes = || after.changes_since(&self.before, CHANGES_TOKENS);
            let used =
                self.report.used_ref.as_ref().and_then(|used| used.trim_start_matches('e').parse().ok());
            let glimpse = || after.glimpse(&self.before, used, NEW_PAGE_TOKENS);
            self.report.changes = if replaced { Some(glimpse()) } else { changes() };
        }
        let report = &mut self.report;
        report.changed |= self.unseen.edited;
        report.changed |=
            report.changes.is_some() || report.navigated_to.is_some() || !report.new_tabs.is_empty();
        if !report.changed && self.unseen.scrolled {
            report.changed = true;
            self.tab.call.note("the page scrolled");
        }
        if let Some((x, y)) = self.unseen.moved.filter(|_| !report.changed) {
            report.changed = true;
            self.tab.call.note(format!("it moved by ({x}, {y})"));
        }
        let was_asked = asked_for_file || self.tab.read(|tab| tab.dialogs.has_untold()).unwrap_or_default();
        if !report.changed && !was_asked && report.validation.is_empty() && self.unseen.expected {
            self.tab.call.note(self.unseen.advice());
        }
        Ok(std::mem::take(&mut self.report))
    }

    /// Says that it is worth a remark if the page does not react.
    pub fn expect_reaction(&mut self) {
        self.unseen.expected = true;
    }

    /// Whether the latest look shows the page just as the action found it.
    pub fn is_as_found(&self) -> bool {
        !self.has_left() && self.page.outline().changes_since(&self.before, 0).is_none()
    }

    /// Opens the links that asked for a tab, and lists those with the tabs that the page opened itself.
    async fn new_tabs(&mut self) -> Result<Vec<NewTab>> {
        let mut new_tabs = Vec::new();
        for url in self.links.drain(..).filter_map(|url| to_load(&url).ok()) {
            let session = self.tab.session.clone();
            let tab_id = uninterrupted(async move { agent_window::new_tab(&session, None).await }).await?.id;
            crate::state::update_registry(|registry| registry.inherit_terms(self.tab.id, tab_id));
            crate::state::update_tab(tab_id, |tab| tab.loading.expect(url.clone()));
            tabs::update(tab_id, json!({ "url": url })).await?;
            new_tabs.push(NewTab { tab_id, url });
        }
        for tab_id in self.tab.update(|tab| std::mem::take(&mut tab.opened)).unwrap_or_default() {
            new_tabs.extend(
                tabs::get(tab_id).await.map(|tab| NewTab { tab_id, url: tab.pending_url.unwrap_or(tab.url) }),
            );
        }
        Ok(new_tabs)
    }
}

impl Unseen {
    fn advice(&self) -> String {
        let seen = match self {
            Self { requests: 1.., .. } => {
                format!("the page made {} request(s), so do not repeat this blindly. ", self.requests)
            }
            Self { drawn: true, .. } => "what a canvas draws shows only in `bsk screenshot`. ".into(),
            Self { restyled: true, .. } => {
                "only styles or hidden parts changed; `bsk screenshot` would show them. ".into()
            }
            _ => String::new(),
        };
        format!("{seen}If the site needs a real person for this, use `bsk request-help`.")
    }
}
