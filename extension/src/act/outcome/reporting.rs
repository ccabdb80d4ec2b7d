//! Saying what came of an action.

use lendtab_core::address::{BLANK, to_load};
use lendtab_core::input::reaction::CaretNews;
use lendtab_protocol::Result;
use lendtab_protocol::commands::{ActionResult, NewTab, Phase};

use crate::act::action::Action;
use crate::act::gestures;
use crate::browser::tabs;
use crate::session::{download_tracking, popups};
use crate::state::tab_state;

const CHANGES_TOKENS: usize = 800;

impl Action<'_> {
    /// Settles and reports.
    pub async fn finish(mut self) -> Result<ActionResult> {
        let readable = self.capture_again(None).await?;
        self.into_report(readable).await
    }

    /// Reports on the latest capture, which `readable` says was possible.
    pub async fn into_report(mut self, readable: bool) -> Result<ActionResult> {
        self.report.new_tabs = self.new_tabs().await?;
        download_tracking::add_to_report(self.tab, &mut self.report, self.started_ms).await;
        let arrival = self.tab.read(|tab| (tab.loading.replaced_since(self.mark), tab.loading.url.clone()));
        let (replaced, url) = arrival.unwrap_or((false, self.url_before.clone()));
        self.report.navigated_to = (replaced || url != self.url_before).then_some(url);
        if readable {
            let after = self.page.outline();
            let changes = || after.changes_since(&self.before, CHANGES_TOKENS);
            let first_screen = || match self.tab.call().is_printed {
                true => self.tab.update(|tab| after.first_screen(&mut tab.shown.sightings)),
                false => Some(after.first_screen(&mut Default::default())),
            };
            self.report.changes = if replaced { first_screen() } else { changes() };
            self.tab.update(|tab| tab.shown.seen.follow_action(&self.identities, self.hit));
        }
        let news = self.reaction.caret_news;
        if readable && !replaced && self.reaction.caret_moved && news != CaretNews::Never {
            Box::pin(self.tell_caret(news == CaretNews::UnlessAtEnd)).await;
        }
        let mut explained = self.tab.call().still_loading.get().is_some();
        explained |= Box::pin(gestures::add_to_facts(self.tab)).await;
        self.report.changed |= self.tab.call().facts.borrow().copied.is_some();
        if self.reaction.expected && !self.reaction.has_changed(&self.report) {
            self.note_failures(true).await;
            // A link may be answered with no page.
            if let Ok(Some(Err(error))) = self.tab.read(|tab| tab.loading.outcome(self.mark, Phase::Commit)) {
                self.tab.call().note(error.message);
                explained = true;
            }
        }
        let raised_dialog = self.tab.read(|tab| tab.dialogs.has_untold()).unwrap_or_default();
        explained |= raised_dialog || self.has_failures();
        self.reaction
            .conclude(&mut self.report, explained)
            .into_iter()
            .for_each(|note| self.tab.call().note(note));
        Ok(std::mem::take(&mut self.report))
    }

    /// Says that it is worth a remark if the page does not react.
    pub fn expect_reaction(&mut self) {
        self.reaction.expected = true;
    }

    /// Whether the latest capture shows the page just as the action found it.
    pub fn is_as_found(&self) -> bool {
        !self.has_left() && self.page.outline().reads_as(&self.before, &[])
    }

    /// What the latest capture shows that is new.
    pub fn changes(&self) -> Option<String> {
        self.page.outline().changes_since(&self.before, CHANGES_TOKENS)
    }

    /// Opens the links that asked for a tab, and lists those with the tabs that the page opened itself.
    async fn new_tabs(&mut self) -> Result<Vec<NewTab>> {
        let mut new_tabs = Vec::new();
        for url in self.links.drain(..).filter_map(|url| to_load(&url).ok()) {
            let tab_id = popups::open_for(self.tab.session(), self.tab.id(), &url).await?;
            new_tabs.push(NewTab { tab_id, url });
        }
        popups::await_stand_ins(self.tab).await;
        for tab_id in self.tab.update(|tab| std::mem::take(&mut tab.popups.opened)).unwrap_or_default() {
            let awaited =
                tab_state::read(tab_id, |tab| tab.loading.destination().map(String::from)).flatten();
            let Ok(tab) = tabs::get(tab_id).await else { continue };
            let shown = tab_state::url(tab_id).filter(|it| tab.url == BLANK && !it.is_empty() && it != BLANK);
            new_tabs.push(NewTab { tab_id, url: tab.pending_url.or(awaited).or(shown).unwrap_or(tab.url) });
        }
        Ok(new_tabs)
    }
}
