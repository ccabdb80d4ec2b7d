//! An action in progress: its target, and the page as it was before and as it is now.

use std::collections::BTreeSet;
use std::rc::Rc;

use lendtab_core::input::aim::AIM_TIMEOUT_MS;
use lendtab_core::input::control::{Control, ControlRequest, Kind};
use lendtab_core::input::reaction::Reaction;
use lendtab_core::tab::loading::Mark;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::view::{Identities, Outline, Page};
use lendtab_protocol::commands::ActionResult;
use lendtab_protocol::{EffectState, Error, Modifiers, Query, Reason, RefId, Result};

use super::watching::Watch;
use crate::page::targets::{self, Element};
use crate::page::{capture, probe};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;

pub const FRAME_TIMEOUT_MS: u64 = 1000;

pub struct Action<'a> {
    pub tab: &'a OnTab,
    /// The latest capture of the page.
    pub page: Page,
    pub report: ActionResult,
    /// The keys held during each plan.
    pub held: Modifiers,
    /// How the target was named, if in a way that can match again.
    pub(super) locator: Option<Query>,
    pub(super) before: Rc<Outline>,
    pub(super) identities: Rc<Identities>,
    /// The capture from before the input, once there is a later one.
    pub(super) first_page: Option<Page>,
    /// When the target was last seen to be what the agent means.
    pub(super) looked_ms: u64,
    /// The control that got the input.
    pub(super) hit: Option<RefId>,
    /// Only the page can say what gets the input: it goes to a point, or to the focus.
    pub(super) seeks_hit: bool,
    /// The controls that were written to, and their successors.
    pub(super) own_refs: Vec<RefId>,
    /// What had focus at the start, if it was in a frame.
    pub(super) framed_focus: Option<(i32, RefId)>,
    pub(super) knows_secrets: bool,
    pub(super) url_before: String,
    pub(super) mark: Mark,
    pub(super) started_ms: u64,
    pub(super) watch: Watch<'a>,
    /// The action has taken away the document, or the frame, that it was working in.
    pub(super) document_gone: bool,
    pub(super) links: Vec<String>,
    /// The frames that have been sent what they may paste.
    pub(super) offered_clipboard: BTreeSet<i32>,
    pub reaction: Reaction,
}

impl<'a> Action<'a> {
    /// Begins an action on whatever has focus, or on a point.
    pub async fn begin(tab: &'a OnTab) -> Result<Self> {
        let mut watch = Watch::new(tab);
        let page = watch.capture(None).await?;
        let mut action = Self::on_page(tab, page, watch).await?;
        action.seeks_hit = true;
        Ok(action)
    }

    /// Begins an action on one element. A selector or name is given time to match; a stale ref never will.
    pub async fn on(tab: &'a OnTab, query: &Query) -> Result<(Self, Element)> {
        let confirmed = tab.call().confirmed_target.get().map(Query::Ref);
        let query = confirmed.as_ref().unwrap_or(query);
        let give_up_at = target_deadline(tab);
        let mut watch = Watch::new(tab);
        loop {
            let mut page = watch.capture(Some(query)).await?;
            match targets::resolve(tab, &mut page, query).await {
                Err(error)
                    if matches!(error.reason, Reason::SelectorNotFound | Reason::TargetNotFound)
                        && clock::now() < give_up_at =>
                {
                    tab.call().on_timeout(error);
                    clock::sleep(100).await;
                }
                element => {
                    tab.call().on_timeout(None);
                    let element = element?;
                    targets::accept(tab, &page, query, &element)?;
                    let mut action = Self::on_page(tab, page, watch).await?;
                    action.name_hit(element.node);
                    tab.call().record_target("target", &action.page, element.node);
                    action.report.used_ref = Some(format!("e{}", element.reference));
                    if let Query::Selector(css) = query {
                        action.report.used_selector = Some(css.clone());
                    }
                    action.locator = Some(query.clone()).filter(|query| !matches!(query, Query::Ref(_)));
                    action.watch.add(element.frame).await?;
                    return Ok((action, element));
                }
            }
        }
    }

    pub async fn maybe_on(tab: &'a OnTab, query: Option<Query>) -> Result<(Self, Option<Element>)> {
        match query {
            Some(query) => Self::on(tab, &query).await.map(|(action, element)| (action, Some(element))),
            None => Ok((Self::begin(tab).await?, None)),
        }
    }

    async fn on_page(tab: &'a OnTab, page: Page, watch: Watch<'a>) -> Result<Self> {
        let (mark, url_before) = tab.read(|tab| (tab.loading.mark(), tab.loading.url.clone()))?;
        tab.update(|tab| tab.before_action = Some(mark));
        let mut action = Self {
            tab,
            before: page.outline(),
            identities: tab.read(|tab| tab.shown.seen.latest())?,
            first_page: None,
            looked_ms: clock::now(),
            hit: None,
            seeks_hit: false,
            own_refs: Vec::new(),
            framed_focus: None,
            knows_secrets: false,
            page,
            report: ActionResult {
                action: tab.call().spec.name.into(),
                tab_id: tab.id(),
                settled: true,
                ..Default::default()
            },
            held: Modifiers::default(),
            locator: None,
            url_before,
            mark,
            started_ms: clock::now(),
            watch,
            document_gone: false,
            links: Vec::new(),
            offered_clipboard: BTreeSet::new(),
            reaction: Default::default(),
        };
        // A frame hears that it has lost focus only while it is watched.
        if action.page.frame_owners().next().is_some() {
            let watch_focus = async {
                let (frame, focus) = action.focused(TOP_FRAME).await?;
                action.framed_focus =
                    focus.reference.filter(|_| frame != TOP_FRAME && focus.focused).map(|it| (frame, it));
                action.watch.add(frame).await
            };
            _ = within(FRAME_TIMEOUT_MS, watch_focus).await;
        }
        Ok(action)
    }

    /// The ref of the action's target.
    pub fn target(&self) -> Option<RefId> {
        self.report.used_ref.as_ref()?.trim_start_matches('e').parse().ok()
    }

    /// Whether the document that the action began in is gone.
    pub fn has_left(&self) -> bool {
        self.document_gone || self.tab.read(|tab| tab.loading.replaced_since(self.mark)).unwrap_or(true)
    }

    /// Reads a control, or gives `None` if it has left the page.
    pub async fn control(&self, frame: i32, request: ControlRequest) -> Result<Option<Control>> {
        if self.has_left() {
            return Ok(None);
        }
        probe::call(self.tab, frame, operations::READ_CONTROL, &request)
            .await
            .or_else(|error| if is_departure(&error) { Ok(None) } else { Err(error) })
    }

    /// The frame and control that have focus, looking from `frame` inwards.
    pub async fn focused(&mut self, mut frame: i32) -> Result<(i32, Control)> {
        loop {
            let control = self.control(frame, ControlRequest::default()).await?.unwrap_or_default();
            if control.kind() != Kind::Frame {
                return Ok((frame, control));
            }
            match control.reference.map(|owner| self.frame_behind(owner)) {
                Some(Some(inner)) => frame = inner,
                None if self.named_new_frames().await? => {}
                _ => return Ok((frame, control)),
            }
        }
    }

    async fn named_new_frames(&mut self) -> Result<bool> {
        let page = &self.page;
        let unnamed = page.frame_owners().any(|node| page.ref_of(node).is_none());
        self.name_frames().await.map(|()| unnamed)
    }

    /// Gives each frame's element a ref, by which the probe can say that the way leads into it.
    pub(super) async fn name_frames(&mut self) -> Result<()> {
        let owners: Vec<_> = self.page.frame_owners().collect();
        capture::give_refs(self.tab, &mut self.page, &owners).await
    }

    pub(super) fn frame_behind(&self, owner: RefId) -> Option<i32> {
        self.page.frame_inside(self.page.node_of(owner)?)
    }

    /// The control that an element stands for, with its contents.
    pub async fn contents(&self, element: &Element) -> Result<Option<Control>> {
        self.control(
            element.frame,
            ControlRequest { target: Some(element.reference), contents: true, trial: None },
        )
        .await
    }
}

impl Drop for Action<'_> {
    fn drop(&mut self) {
        // Time ran out between two steps, so the input is incomplete. A timer may fire a little early.
        let call = self.tab.call();
        if call.effect.get() == EffectState::Committed && clock::now() + 5 >= call.deadline_ms {
            call.effect.set(EffectState::Unknown);
        }
    }
}

pub fn vanished(element: &Element) -> Error {
    Error::new(Reason::RefNotFound, format!("{} has left the page", element.description))
}

pub fn is_departure(error: &Error) -> bool {
    matches!(error.reason, Reason::PageChanged | Reason::TabNotFound)
}

/// When to stop waiting for a target. With its own timeout, a command waits for all of it.
pub fn target_deadline(tab: &OnTab) -> u64 {
    if tab.call().scope.timeout.is_some() { u64::MAX } else { clock::now() + AIM_TIMEOUT_MS }
}
