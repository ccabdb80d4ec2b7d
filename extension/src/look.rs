//! Capturing every frame of a tab, and giving its controls their refs.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::future::{LocalBoxFuture, join, join_all, try_join_all};
use lendtab_core::address::BLANK;
use lendtab_core::view::{Binding, Capture, CaptureRequest, Cursors, Frame, Label, NodeId, Outline, Page};
use lendtab_protocol::commands::Phase;
use lendtab_protocol::{Error, Query, Reason, RefId, Result};

use crate::chrome::tabs::{self, FrameInfo};
use crate::clock::within;
use crate::context::OnTab;
use crate::probe::TOP_FRAME;
use crate::state;

/// A frame that takes longer is named as silent.
const FRAME_TIMEOUT_MS: u64 = 3000;
/// A document that is still arriving after this long is read as far as it has come.
const PARSE_TIMEOUT_MS: u64 = 5000;
const LABELS_KEPT: usize = 20_000;
/// A page with fewer nodes is captured in a small fraction of a second.
const LIGHT_NODES: usize = 10_000;

/// A way to capture the top frame.
pub type TopCapture<'a> = &'a dyn Fn() -> LocalBoxFuture<'a, Result<Capture>>;

/// What the session has been shown of a tab.
#[derive(Default)]
pub struct Seen {
    /// What each ref stood for, to find its successor when it goes stale.
    pub labels: BTreeMap<RefId, Label>,
    /// The last whole page that it observed.
    pub last: Option<Rc<Outline>>,
    pub cursors: Cursors,
    /// The last look found only the top frame, and no document has arrived since.
    pub frameless: bool,
    /// The last look found few nodes, and no document has arrived since.
    pub light: bool,
}

impl Seen {
    fn note_labels(&mut self, page: &Page) {
        for (reference, label) in page.labels().take(LABELS_KEPT) {
            if self.labels.get(&reference) != Some(&label) {
                self.labels.insert(reference, label.into_owned());
            }
        }
        while self.labels.len() > LABELS_KEPT {
            self.labels.pop_first();
        }
    }
}

impl OnTab {
    /// The page as it is now, with whatever `query` names in it even if hidden. Waits out a navigation.
    pub async fn look(&self, query: Option<&Query>) -> Result<Page> {
        self.look_with(&CaptureRequest::including(query)).await
    }

    pub async fn look_with(&self, request: &CaptureRequest) -> Result<Page> {
        self.look_by(request, &|| Box::pin(self.capture_frame(TOP_FRAME, request))).await
    }

    pub async fn look_by(&self, request: &CaptureRequest, capture_top: TopCapture<'_>) -> Result<Page> {
        loop {
            self.await_document().await?;
            match self.capture(request, capture_top).await {
                Err(error) if error.reason == Reason::PageChanged => crate::clock::sleep(10).await,
                page => return page,
            }
        }
    }

    pub async fn await_document(&self) -> Result<()> {
        if self.read(|tab| tab.loading.has_reached(Phase::DomContentLoaded))? {
            return Ok(());
        }
        let message =
            format!("tab {} was still waiting for its next page after {}", self.id, self.call.timeout);
        self.call.on_timeout(Error::new(Reason::NavigationTimeout, message));
        self.until(|tab| (!tab.loading.is_pending()).then_some(())).await?;
        let parsed = self.until(|tab| tab.loading.has_reached(Phase::DomContentLoaded).then_some(()));
        if within(PARSE_TIMEOUT_MS, parsed).await.is_none() {
            self.call.note("the page is still loading");
        }
        self.call.on_timeout(None);
        Ok(())
    }

    pub async fn capture_frame(&self, frame_id: i32, request: &CaptureRequest) -> Result<Capture> {
        self.probe(frame_id, "capture", &CaptureRequest { frame_id, ..request.clone() }).await
    }

    async fn capture(&self, request: &CaptureRequest, capture_top: TopCapture<'_>) -> Result<Page> {
        let child = |FrameInfo { frame_id, parent_frame_id, url, .. }| async move {
            let capture =
                within(FRAME_TIMEOUT_MS, self.capture_frame(frame_id, request)).await.and_then(Result::ok);
            Frame { frame_id, parent_frame_id: Some(parent_frame_id), url, capture }
        };
        let children = async || {
            let frames = tabs::frames(self.id).await.unwrap_or_default();
            self.update(|tab| tab.seen.frameless = frames.len() == 1);
            join_all(frames.into_iter().filter(|frame| frame.frame_id != TOP_FRAME).map(child)).await
        };
        let (top, mut frames) = if self.read(|tab| tab.seen.frameless)? {
            let top = capture_top().await;
            let has_frames = top.as_ref().is_ok_and(|top| !top.frames.is_empty());
            (top, if has_frames { children().await } else { Vec::new() })
        } else {
            join(capture_top(), children()).await
        };
        let top = match top {
            // Chrome lets no script into a blank tab, but there is nothing in it to miss.
            Err(error)
                if error.reason == Reason::PageNotScriptable
                    && self.read(|tab| tab.loading.url == BLANK)? =>
            {
                self.call.note("the tab is blank; load a page with `bsk navigate URL`");
                Capture { url: BLANK.into(), ..Default::default() }
            }
            top => top?,
        };
        if top.content_type == "application/pdf" {
            let message =
                format!("tab {} shows a PDF, whose viewer the browser closes to extensions", self.id);
            return Err(Error::new(Reason::PageNotScriptable, message)
                .with_hint("See it with `bsk screenshot`, or go elsewhere with `bsk navigate URL`."));
        }
        frames.insert(
            0,
            Frame { frame_id: TOP_FRAME, parent_frame_id: None, url: top.url.clone(), capture: Some(top) },
        );
        self.mask_captures(&mut frames).await?;
        let withheld = self.withheld_frames(&frames);
        let mut page = Page::new(frames);
        page.withheld.extend(withheld);
        self.number(|next_ref| page.assign_refs(next_ref)).await?;
        self.update(|tab| {
            tab.seen.note_labels(&page);
            tab.seen.light = page.nodes().nth(LIGHT_NODES).is_none();
        });
        Ok(page)
    }

    /// Gives refs to elements that are not controls, so that the probe or the agent can name them.
    pub async fn give_refs(&self, page: &mut Page, nodes: &[NodeId]) -> Result<()> {
        self.number(|next_ref| page.ensure_refs(nodes.iter().copied(), next_ref)).await
    }

    /// Draws numbers from the session's counter, and has each frame's probe remember them.
    async fn number(&self, assign: impl FnOnce(&mut RefId) -> Vec<Binding>) -> Result<()> {
        let mut next_ref = state::read(|state| state.registry.session(&self.session).map(|it| it.next_ref))?;
        let bindings = assign(&mut next_ref);
        if !bindings.is_empty() {
            state::update_registry(|registry| {
                registry.session_mut(&self.session).map(|it| it.next_ref = next_ref)
            })?;
        }
        let bind = |binding| async move {
            let binding: &Binding = binding;
            match self.probe::<bool>(binding.frame_id, "bind", binding).await {
                Err(error) if binding.frame_id == TOP_FRAME => Err(error),
                // A frame that has just gone leaves stale refs, which fail as such.
                _ => Ok(()),
            }
        };
        try_join_all(bindings.iter().map(bind)).await.map(drop)
    }
}
