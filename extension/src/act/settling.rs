//! Waiting out the page's reaction.

use std::cell::Cell;

use futures_util::future::join_all;
use lendtab_core::input::settle::{Activity, Next, Settling};
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::view::{Capture, CaptureRequest};
use lendtab_protocol::{EffectState, Query, Reason, Result};

use super::action::{Action, FRAME_TIMEOUT_MS};
use crate::page::{capture, probe};
use crate::runtime::clock::{self, within};
use crate::state::tab_state::TabState;

/// Kept back from the deadline, for the last capture.
const REPORT_MARGIN_MS: u64 = 500;

impl Action<'_> {
    /// Waits for as long as the page reacts, following it to a new document if it goes to one.
    pub async fn settle(&mut self) -> Result<()> {
        self.settle_for(None).await.map(drop)
    }

    /// [`Self::settle`], with the `wanted` capture of the top frame if the last reading could bring it.
    async fn settle_for(&mut self, wanted: Option<&CaptureRequest>) -> Result<Option<Capture>> {
        // A failure from here on leaves open what the input led to.
        let effect = self.tab.call().effect.get();
        if effect != EffectState::None {
            _ = within(FRAME_TIMEOUT_MS, Box::pin(self.blur_left_frame())).await;
        }
        self.tab.call().effect.set(if effect == EffectState::None { effect } else { EffectState::Unknown });
        match self.follow_reaction(wanted).await {
            Err(error) if error.reason != Reason::TabNotFound => Err(error),
            capture => {
                self.tab.call().effect.set(effect);
                self.note_failures(false).await;
                Ok(capture.unwrap_or_default())
            }
        }
    }

    async fn follow_reaction(&mut self, mut wanted: Option<&CaptureRequest>) -> Result<Option<Capture>> {
        let deadline = self.tab.call().deadline_ms.saturating_sub(REPORT_MARGIN_MS);
        let mut settling = Settling::new(clock::now(), deadline);
        let mut mark = self.mark;
        loop {
            if self.tab.read(|tab| tab.loading.is_pending() || tab.loading.replaced_since(mark))? {
                capture::await_document(self.tab).await?;
                mark = self.tab.read(|tab| tab.loading.mark())?;
                settling = Settling::new(clock::now(), deadline);
            }
            let asked_at_ms = clock::now();
            let (activities, capture) = self.activities(wanted).await?;
            // One capture at most is spent on a page that turns out to be busy still.
            wanted = wanted.filter(|_| capture.is_none());
            let sees_fetches = activities.iter().all(|activity| activity.hooked_early);
            let (leaving, loading) = self.tab.read(|tab| {
                let loading = tab.loading.is_fetching_content(self.started_ms, !sees_fetches);
                (tab.loading.is_pending() || tab.loading.replaced_since(mark), loading)
            })?;
            self.reaction.note(&activities);
            self.report.validation =
                activities.iter().flat_map(|activity| activity.invalid.clone()).collect();
            match settling.next(&activities, loading, clock::now()) {
                _ if leaving && clock::now() < deadline => {}
                Next::WaitMs(ms) => clock::sleep(ms).await,
                end => {
                    self.report.settled = end == Next::Settled;
                    let is_outdated =
                        leaving || self.tab.read(|tab| tab.loading.received_since(asked_at_ms))?;
                    return Ok(capture.filter(|_| !is_outdated));
                }
            }
        }
    }

    async fn activities(&self, wanted: Option<&CaptureRequest>) -> Result<(Vec<Activity>, Option<Capture>)> {
        // The top frame cannot tell when another has gone quiet.
        let may_capture = self.watch.frames.len() == 1 && self.tab.read(TabState::is_quick_to_capture)?;
        let wanted = wanted.filter(|_| may_capture).map(|it| capture::for_frame(self.tab, TOP_FRAME, it));
        let (wanted, captured) = (&wanted.transpose()?, &Cell::new(None));
        let activity = |&frame| async move {
            let activity = probe::call(self.tab, frame, operations::READ_ACTIVITY, &());
            match (frame, wanted) {
                (TOP_FRAME, Some(request)) => {
                    let answer =
                        probe::call(self.tab, frame, operations::READ_ACTIVITY_AND_CAPTURE, request).await;
                    Some(answer.map(|(activity, answer)| {
                        captured.set(answer.and_then(|it| capture::received(self.tab, TOP_FRAME, it).ok()));
                        activity
                    }))
                }
                (TOP_FRAME, None) => Some(activity.await),
                // A frame may have been removed, or may be too busy to answer.
                _ => within(FRAME_TIMEOUT_MS, activity).await.filter(Result::is_ok),
            }
        };
        let answers = join_all(self.watch.frames.iter().map(activity)).await.into_iter().flatten();
        let usable = answers.filter_map(|answer| match answer {
            Err(error) if error.reason == Reason::PageChanged => {
                Some(Ok(Activity { stirring: true, ..Default::default() }))
            }
            Err(error) if error.reason == Reason::PageNotScriptable || error.reason.is_off_limits() => None,
            answer => Some(answer),
        });
        Ok((usable.collect::<Result<_>>()?, captured.take()))
    }

    /// Settles, and captures the page again. False if there is no page left to capture.
    pub async fn capture_again(&mut self, query: Option<&Query>) -> Result<bool> {
        let (tab, request) = (self.tab, CaptureRequest::including(query));
        let captured = Cell::new(self.settle_for(Some(&request)).await?);
        let capture_top = async || match captured.take() {
            Some(capture) => Ok(capture),
            None => capture::one_frame(tab, TOP_FRAME, &request).await,
        };
        let note = match capture::page_by(tab, &request, &|| Box::pin(capture_top())).await {
            Ok(page) => {
                self.first_page.get_or_insert(std::mem::replace(&mut self.page, page));
                return Ok(true);
            }
            Err(error) if error.reason == Reason::TabNotFound => format!("tab {} has closed", self.tab.id()),
            Err(error) if error.reason == Reason::PageNotScriptable => error.message,
            Err(error) if error.reason.is_off_limits() => "the new page was not read".into(),
            Err(error) => return Err(error),
        };
        self.tab.call().note(note);
        self.report.changed = true;
        Ok(false)
    }
}
