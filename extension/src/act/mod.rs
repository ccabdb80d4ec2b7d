//! An action from start to end: look, aim, perform, settle, look again, and report the difference.

mod aiming;
mod choosing;
mod dragging;
mod hover_menus;
mod keyboard;
mod pointing;
mod presses;
mod reporting;
mod settling;
mod watching;
mod writing;

use lendtab_core::input::aim::AIM_TIMEOUT_MS;
use lendtab_core::input::control::{Control, ControlRequest};
use lendtab_core::input::step::{Performed, Plan, Planned};
use lendtab_core::tab::loading::Mark;
use lendtab_core::view::{Outline, Page};
use lendtab_protocol::commands::Acted;
use lendtab_protocol::{EffectState, Error, Modifiers, Query, Reason, Result};

pub use self::aiming::Reach;
use self::watching::Watch;
use crate::clock;
use crate::context::OnTab;
use crate::probe::TOP_FRAME;
use crate::targets::Element;

pub struct Action<'a> {
    pub tab: &'a OnTab,
    /// The latest look at the page.
    pub page: Page,
    pub report: Acted,
    /// The keys held during each plan.
    pub held: Modifiers,
    /// How the target was named, if in a way that can match again.
    locator: Option<Query>,
    before: Outline,
    url_before: String,
    mark: Mark,
    started_ms: u64,
    watch: Watch<'a>,
    /// The action has taken away the document, or the frame, that it was working in.
    document_gone: bool,
    links: Vec<String>,
    unseen: reporting::Unseen,
}

impl<'a> Action<'a> {
    /// Begins an action on whatever has focus, or on a point.
    pub async fn begin(tab: &'a OnTab) -> Result<Self> {
        let mut watch = Watch::new(tab);
        let page = watch.look(None).await?;
        Self::on_page(tab, page, watch).await
    }

    /// Begins an action on one element. A selector or name is given time to match; a stale ref never will.
    pub async fn on(tab: &'a OnTab, query: &Query) -> Result<(Self, Element)> {
        let give_up_at = patience_ends(tab);
        let mut watch = Watch::new(tab);
        loop {
            let mut page = watch.look(Some(query)).await?;
            match tab.resolve(&mut page, query).await {
                Err(error)
                    if matches!(error.reason, Reason::SelectorNotFound | Reason::TargetNotFound)
                        && clock::now() < give_up_at =>
                {
                    tab.call.on_timeout(error);
                    clock::sleep(100).await;
                }
                element => {
                    tab.call.on_timeout(None);
                    let (element, mut action) = (element?, Self::on_page(tab, page, watch).await?);
                    tab.call.jot_target("target", &action.page, element.node);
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
            page,
            report: Acted {
                action: tab.call.name.into(),
                tab_id: tab.id,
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
            unseen: Default::default(),
        };
        // A frame hears that it has lost focus only while it is watched.
        if action.page.nodes().any(|node| action.page.frame_inside(node).is_some()) {
            let watch_focus = async {
                let (frame, _) = action.focused(TOP_FRAME).await?;
                action.watch.add(frame).await
            };
            _ = clock::within(settling::FRAME_TIMEOUT_MS, watch_focus).await;
        }
        Ok(action)
    }

    /// Carries out a plan. Once the action has made its page go away, what is left of it is skipped.
    pub async fn perform(&mut self, frame: i32, steps: Vec<Planned>) -> Result<Performed> {
        if steps.is_empty() || self.has_left() {
            return Ok(Performed::default());
        }
        self.watch.add(frame).await?;
        self.tab.until(|tab| (!tab.awaits_permissions).then_some(())).await?;
        self.clear_plan(frame, &steps, None).await?;
        let was_leaving = self.tab.read(|tab| tab.loading.is_pending())?;
        let before = self.tab.call.effect.replace(EffectState::Unknown);
        let performed =
            self.tab.probe::<Performed>(frame, "perform", Plan { steps, held: self.held.into() }).await;
        let mut performed = match performed {
            // A page that was leaving already may have gone before the first event.
            Err(error) if is_departure(&error) && (before == EffectState::Committed || !was_leaving) => {
                if before != EffectState::Committed {
                    self.tab.call.note("the page went away before it confirmed the input");
                }
                self.document_gone = true;
                Performed::default()
            }
            performed => performed?,
        };
        self.tab.call.effect.set(if performed.missed { before } else { EffectState::Committed });
        self.links.append(&mut performed.links);
        self.report.changed |= performed.scrolled.is_some_and(|scrolled| scrolled.moved);
        Ok(performed)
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
        self.tab
            .probe(frame, "readControl", request)
            .await
            .or_else(|error| if is_departure(&error) { Ok(None) } else { Err(error) })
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
        let call = &self.tab.call;
        if call.effect.get() == EffectState::Committed && clock::now() + 5 >= call.deadline_ms {
            call.effect.set(EffectState::Unknown);
        }
    }
}

pub fn vanished(element: &Element) -> Error {
    Error::new(Reason::RefNotFound, format!("{} has left the page", element.description))
}

fn is_departure(error: &Error) -> bool {
    matches!(error.reason, Reason::PageChanged | Reason::TabNotFound)
}

/// When to stop waiting for a target. With its own timeout, a command waits for all of it.
fn patience_ends(tab: &OnTab) -> u64 {
    if tab.call.scope.timeout.is_some() { u64::MAX } else { clock::now() + AIM_TIMEOUT_MS }
}
