//! Waiting out the page's reaction, and reporting it.

use futures_util::future::join_all;
use lendtab_core::address::to_load;
use lendtab_core::input::settle::{Next, Pulse, Settling};
use lendtab_protocol::commands::{Acted, NewTab};
use lendtab_protocol::{EffectState, Query, Reason, Result};
use serde_json::json;

use super::Action;
use crate::agent_window;
use crate::chrome::tabs;
use crate::clock::{self, uninterrupted, within};
use crate::probe::TOP_FRAME;

const CHANGES_TOKENS: usize = 800;
const NEW_PAGE_TOKENS: usize = 1500;
/// Kept back from the deadline, for the last look.
const REPORT_MARGIN_MS: u64 = 500;
const FRAME_PULSE_PATIENCE_MS: u64 = 1000;

/// Signs of a reaction that the page's text does not show.
#[derive(Default)]
pub struct Unseen {
    requests: u32,
    restyled: bool,
}

impl Action<'_> {
    /// Waits for as long as the page reacts, following it to a new document if it goes to one.
    pub async fn settle(&mut self) -> Result<()> {
        // A failure from here on leaves open what the input led to.
        let effect = self.tab.call.effect.get();
        self.tab.call.effect.set(if effect == EffectState::None { effect } else { EffectState::Unknown });
        match self.follow_reaction().await {
            Err(error) if error.reason != Reason::TabNotFound => return Err(error),
            _ => self.tab.call.effect.set(effect),
        }
        Ok(())
    }

    async fn follow_reaction(&mut self) -> Result<()> {
        let deadline = self.tab.call.deadline_ms.saturating_sub(REPORT_MARGIN_MS);
        let mut settling = Settling::new(clock::now(), deadline);
        let mut mark = self.mark;
        loop {
            if self.tab.read(|tab| tab.loading.is_pending() || tab.loading.replaced_since(mark))? {
                self.tab.await_document().await?;
                mark = self.tab.read(|tab| tab.loading.mark())?;
                settling = Settling::new(clock::now(), deadline);
            }
            let pulses = self.pulses().await?;
            let sees_fetches = pulses.iter().all(|pulse| pulse.hooked_early);
            let (leaving, loading) = self.tab.read(|tab| {
                let loading = tab.loading.is_fetching_content(self.started_ms, !sees_fetches);
                (tab.loading.is_pending() || tab.loading.replaced_since(mark), loading)
            })?;
            self.unseen.requests = pulses.iter().map(|pulse| pulse.requests).fold(0, u32::saturating_add);
            self.unseen.restyled = pulses.iter().any(|pulse| pulse.mutations > 0);
            self.report.validation = pulses.iter().flat_map(|pulse| pulse.invalid.clone()).collect();
            match settling.next(&pulses, loading, clock::now()) {
                _ if leaving && clock::now() < deadline => {}
                Next::WaitMs(ms) => clock::sleep(ms).await,
                end => {
                    self.report.settled = end == Next::Settled;
                    return Ok(());
                }
            }
        }
    }

    async fn pulses(&self) -> Result<Vec<Pulse>> {
        let pulse = |&frame| async move {
            let pulse = self.tab.probe::<Pulse>(frame, "pulse", ());
            if frame == TOP_FRAME {
                return Some(pulse.await);
            }
            // A frame may have been removed, or may be too busy to answer.
            within(FRAME_PULSE_PATIENCE_MS, pulse).await.filter(Result::is_ok)
        };
        let answers = join_all(self.watched.iter().map(pulse)).await.into_iter().flatten();
        let usable = answers.filter_map(|answer| match answer {
            Err(error) if error.reason == Reason::PageChanged => {
                Some(Ok(Pulse { stirring: true, ..Default::default() }))
            }
            Err(error) if error.reason == Reason::PageNotScriptable => None,
            answer => Some(answer),
        });
        usable.collect()
    }

    /// Settles, and looks at the page again. False if there is no page left to look at.
    pub async fn look_again(&mut self, query: Option<&Query>) -> Result<bool> {
        self.settle().await?;
        let note = match self.tab.look(query).await {
            Ok(page) => {
                self.page = page;
                return Ok(true);
            }
            Err(error) if error.reason == Reason::TabNotFound => format!("tab {} has closed", self.tab.id),
            Err(error) if error.reason == Reason::PageNotScriptable => error.message,
            Err(error) => return Err(error),
        };
        self.tab.call.note(note);
        self.report.changed = true;
        Ok(false)
    }

    /// Settles and reports.
    pub async fn finish(mut self) -> Result<Acted> {
        let readable = self.look_again(None).await?;
        self.into_report(readable).await
    }

    /// Reports on the latest look, which `readable` says was possible.
    pub async fn into_report(mut self, readable: bool) -> Result<Acted> {
        self.report.new_tabs = self.new_tabs().await?;
        let arrival = self.tab.read(|tab| (tab.loading.replaced_since(self.mark), tab.loading.url.clone()));
        let (replaced, url) = arrival.unwrap_or((false, self.url_before.clone()));
        self.report.navigated_to = (replaced || url != self.url_before).then_some(url);
        if readable {
            let after = self.page.outline();
            let changes = || after.changes_since(&self.before, CHANGES_TOKENS);
            self.report.changes = if replaced { Some(after.glimpse(NEW_PAGE_TOKENS)) } else { changes() };
        }
        let report = &mut self.report;
        report.changed |=
            report.changes.is_some() || report.navigated_to.is_some() || !report.new_tabs.is_empty();
        if !report.changed
            && report.validation.is_empty()
            && matches!(self.tab.call.name, "click" | "drag" | "type")
        {
            self.tab.call.note(self.unseen.advice());
        }
        Ok(std::mem::take(&mut self.report))
    }

    /// Opens the links that asked for a tab, and lists those with the tabs that the page opened itself.
    async fn new_tabs(&mut self) -> Result<Vec<NewTab>> {
        let mut new_tabs = Vec::new();
        for url in self.links.drain(..).filter_map(|url| to_load(&url).ok()) {
            let session = self.tab.session.clone();
            let tab_id = uninterrupted(async move { agent_window::new_tab(&session, None).await }).await?.id;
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
            Self { restyled: true, .. } => {
                "only styles or hidden parts changed; `bsk screenshot` would show them. ".into()
            }
            _ => String::new(),
        };
        format!("{seen}If the site needs a real person for this, use `bsk request-help`.")
    }
}
