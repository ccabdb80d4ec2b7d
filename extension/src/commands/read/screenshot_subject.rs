//! The part of a page that a screenshot is of.

use futures_util::future::join_all;
use lendtab_core::input::aim::{AimRequest, Need};
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::tab::screenshot::{Framing, FramingRequest, MAX_HEIGHT, PagePart};
use lendtab_protocol::{Error, Query, Reason, RefId, Result};
use wasm_bindgen_futures::spawn_local;

use crate::access::gate;
use crate::act::aiming;
use crate::page::{capture, probe, targets};
use crate::state::handles::OnTab;

pub fn needs_scrolling() -> Error {
    Error::new(Reason::LoanReadOnly, "that picture needs scrolling, and this tab is lent for reading only")
        .with_hint(
            "`bsk screenshot` shows what is in view, and `bsk read` gives all the text without scrolling.",
        )
}

/// What is being captured. However the command ends, its scroll positions and styles go back.
pub struct Subject {
    tab: OnTab,
    /// The element or page, then each frame element round it, with their frames. Empty for the viewport.
    chain: Vec<(i32, Option<RefId>)>,
    /// Where it lies, if it is to be captured there.
    pub part: Option<PagePart>,
    /// Some of it was out of view when it was chosen.
    pub was_out_of_view: bool,
}

/// When a subject that reaches out of view is captured where it lies.
#[derive(Clone, Copy, PartialEq)]
pub enum InPlace {
    Never,
    /// When scrolling through it would give the same picture.
    IfStatic,
    Always,
}

impl Subject {
    pub fn viewport(tab: &OnTab) -> Self {
        Self { tab: tab.clone(), chain: Vec::new(), part: None, was_out_of_view: false }
    }

    pub fn is_viewport(&self) -> bool {
        self.chain.is_empty()
    }

    pub async fn choose_page(&mut self, in_place: InPlace) -> Result<()> {
        self.chain.push((TOP_FRAME, None));
        self.choose_part(in_place).await
    }

    async fn choose_part(&mut self, in_place: InPlace) -> Result<()> {
        if in_place != InPlace::Never {
            self.part = self.part_now().await?.filter(|part| part.is_static || in_place == InPlace::Always);
        }
        Ok(())
    }

    /// None in a frame, which draws only what it is scrolled to.
    pub async fn part_now(&self) -> Result<Option<PagePart>> {
        let [(_, target)] = self.chain[..] else { return Ok(None) };
        probe::call(&self.tab, TOP_FRAME, operations::PART_OF_PAGE, &target).await
    }

    /// Makes it an element, and brings that into view unless it is captured in place.
    pub async fn choose(&mut self, query: &Query, in_place: InPlace) -> Result<()> {
        let mut page = capture::page(&self.tab, Some(query)).await?;
        let element = targets::resolve(&self.tab, &mut page, query).await?;
        let mut link = element.clone();
        loop {
            self.chain.push((link.frame, Some(link.reference)));
            let Some(owner) = page.frame_owner(link.frame) else { break };
            link = targets::element(&self.tab, &mut page, owner).await?;
        }
        // The first framing notes where everything is scrolled to.
        let framing = self.framing(None, MAX_HEIGHT).await?;
        self.was_out_of_view = framing.is_some_and(|it| it.subject.height > 0.0 && !it.shows_every_row());
        self.choose_part(in_place).await?;
        let may_scroll = gate::may_write(&self.tab);
        if self.part.is_some() {
            return Ok(());
        } else if !may_scroll && self.was_out_of_view {
            return Err(needs_scrolling());
        }
        let need = if may_scroll { Need::Sight } else { Need::Position };
        let aim = AimRequest::new(element.reference, need);
        aiming::reach(&self.tab, &mut page, &element, aim).await.map(drop)
    }

    /// Where it is in the tab's viewport, after scrolling to `row` if one is given.
    pub async fn framing(&self, row: Option<f64>, end: f64) -> Result<Option<Framing>> {
        let mut inner: Option<Framing> = None;
        for &(frame, target) in &self.chain {
            let row = row.map(|row| row + inner.map_or(0.0, |inner| inner.subject.y));
            let request = FramingRequest { target, through: inner.is_some(), row, end };
            let framing: Option<Framing> =
                probe::call(&self.tab, frame, operations::POSITION_FOR_SCREENSHOT, &request).await?;
            let framing =
                framing.ok_or_else(|| Error::new(Reason::RefNotFound, "the element has left the page"))?;
            inner = Some(inner.map_or(framing, |inner| inner.through(framing)));
        }
        Ok(inner)
    }

    pub fn put_back(&mut self) -> impl Future<Output = ()> + use<> {
        let (tab, chain) = (self.tab.clone(), std::mem::take(&mut self.chain));
        async move {
            _ = join_all(
                chain
                    .iter()
                    .map(|&(frame, _)| probe::call(&tab, frame, operations::RESTORE_AFTER_SCREENSHOT, &())),
            )
            .await
        }
    }
}

impl Drop for Subject {
    fn drop(&mut self) {
        spawn_local(self.put_back());
    }
}
