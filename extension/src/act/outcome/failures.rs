//! Saying what went wrong in the page, and why it refused a write.

use futures_util::future::join;
use lendtab_core::input::failures::{Attribution, Failures, Span};
use lendtab_protocol::policy::Shows;
use lendtab_protocol::{Error, Notices, Reason};

use crate::act::action::Action;
use crate::page::{logs, secrets, sources};
use crate::runtime::clock::within;
use crate::state::masking;

const REFUSAL_TOKENS: usize = 200;
/// Firefox gathers its news of requests for a quarter of a second.
const LATE_FAILURE_MS: u64 = 1000;

impl Action<'_> {
    /// Gives the call what has failed so far, for its result or its error.
    pub(in crate::act) async fn note_failures(&mut self, is_silent: bool) {
        if self.reaction.attribution.has_unsent
            || self.tab.read(|tab| !tab.logs.doubts().is_empty()).unwrap_or(false)
        {
            _ = Box::pin(logs::collect(self.tab)).await;
        }
        let since_ms = self.started_ms;
        within(LATE_FAILURE_MS, self.tab.until(|tab| (!tab.logs.awaits_failure(since_ms)).then_some(())))
            .await;
        let find = |attribution: &Attribution| {
            self.tab.read(|tab| {
                let led_to_page = tab.loading.replaced_since(self.mark);
                let replaced_frame =
                    self.watch.frames.iter().any(|&frame| tab.loading.frame_replaced_since(frame, since_ms));
                let span = Span { started_ms: since_ms, led_to_page, replaced_frame, is_silent };
                let status = tab.loading.bad_status().filter(|_| led_to_page);
                (Failures::find(&tab.logs, attribution, span), status)
            })
        };
        let mut found = find(&self.reaction.attribution);
        if found.as_ref().is_ok_and(|(failures, _)| failures.has_errors()) {
            let (id, mut mapped) = (self.tab.id(), self.reaction.attribution.clone());
            let both = join(sources::console::map(id, &mut mapped.errors), sources::console::catch_up(id));
            within(sources::console::TIMEOUT_MS, Box::pin(both)).await;
            found = find(&mapped);
            self.tab.update(|tab| tab.logs.note_errors_told());
            // Most sites keep their maps to themselves, which only their developer needs to hear.
            let is_own = logs::is_on_loopback(id);
            let unmapped =
                self.tab.read(|tab| tab.scripts.notes(mapped.errors.iter().map(|it| it.url.as_str())));
            unmapped.into_iter().flatten().filter(|_| is_own).for_each(|note| self.tab.call().note(note));
        }
        let Ok((failures, status)) = found else { return };
        // An error may quote whatever the page's scripts can reach.
        if !failures.is_empty() && !std::mem::replace(&mut self.knows_secrets, true) {
            Box::pin(secrets::learn(self.tab)).await;
        }
        let mut facts = self.tab.call().facts.borrow_mut();
        facts.http_status = status;
        if !failures.is_empty() {
            let masker = masking::masker(self.tab.session(), Shows::ScriptData);
            failures.tell(&mut facts, |text| masker.text(text).into());
        }
    }

    pub fn has_failures(&self) -> bool {
        self.tab.call().facts.borrow().has_failures()
    }

    /// The error for a write that the page did not keep, with whatever says why.
    pub async fn refusal(&mut self, mut error: Error) -> Error {
        self.note_failures(true).await;
        let after = self.page.outline();
        let is_news = !after.reads_as(&self.before, &self.own_refs);
        let changes = after.changes_since(&self.before, REFUSAL_TOKENS).filter(|_| is_news);
        let dialogs = self.tab.update(|tab| tab.dialogs.take()).unwrap_or_default();
        let hint = match () {
            () if self.has_failures() => {
                Some("That failure is the likely cause. `bsk console` and `bsk network` tell more.")
            }
            () if !dialogs.is_empty() => Some("The page's dialog is the likely cause."),
            () if error.reason != Reason::StateUnchanged => None,
            () if is_news => Some("The page did not keep the change. What it shows now may say why."),
            () if !self.report.settled => {
                Some("The page is still busy. Wait for the change with `bsk assert` before you repeat this.")
            }
            () if self.reaction.requests > 0 => {
                Some("The page asked its server, and did not keep the change. See `bsk network`.")
            }
            () => None,
        };
        let lines = Notices { dialogs, ..Default::default() }.lines().into_iter().chain(changes);
        lines.for_each(|line| error.message.extend(["\n", &line]));
        if let Some(hint) = hint { error.with_hint(hint) } else { error }
    }
}
