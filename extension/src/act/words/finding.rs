//! Finding words in a target, or in every frame of the page.

use std::ops::Range;

use lendtab_core::input::aim::Need;
use lendtab_core::input::step::{Point, Step};
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::words::passage::{Passage, PassageKind, PassageRequest, to_units};
use lendtab_core::words::search;
use lendtab_protocol::policy::Shows;
use lendtab_protocol::{Error, Query, Reason, RefId, Result};

use crate::act::action::{Action, FRAME_TIMEOUT_MS, target_deadline, vanished};
use crate::page::probe;
use crate::page::targets::{self, Element};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;
use crate::state::masking;

const RETRY_MS: u64 = 250;

pub struct Sought<'a> {
    pub words: &'a str,
    pub nth: Option<u32>,
    /// Only fields and editors that can be changed count.
    pub to_change: bool,
}

/// A stretch of a passage.
pub struct Found {
    pub frame: i32,
    /// The field or editor. For the page's own text it is the target, if there is one.
    pub root: Option<Element>,
    pub passage: Passage,
    pub bytes: Range<usize>,
    pub matches: usize,
}

impl Found {
    pub(super) fn target(&self) -> Option<RefId> {
        self.root.as_ref().map(|root| root.reference)
    }
}

impl<'a> Action<'a> {
    /// Begins an action on some words, which are given time to appear, and gives their field or editor the focus.
    pub async fn on_words(tab: &'a OnTab, query: Option<Query>, sought: Sought<'_>) -> Result<(Self, Found)> {
        let give_up_at = target_deadline(tab);
        loop {
            let (mut action, element) = Self::maybe_on(tab, query.clone()).await?;
            match action.find_words(element.as_ref(), &sought).await {
                Err(error) if error.reason == Reason::TextNotFound && clock::now() < give_up_at => {
                    tab.call().on_timeout(error);
                    clock::sleep(RETRY_MS).await;
                }
                found => {
                    tab.call().on_timeout(None);
                    return Ok((action, found?));
                }
            }
        }
    }

    /// The passages of a target or a frame, with their secrets blanked.
    pub(super) async fn passages(&self, frame: i32, request: PassageRequest) -> Result<Vec<Passage>> {
        let mut passages = probe::call(self.tab, frame, operations::READ_PASSAGES, &request).await?;
        let masker = masking::masker(self.tab.session(), Shows::Text);
        passages.iter_mut().for_each(|passage| passage.blank_secrets(&masker));
        Ok(passages)
    }

    pub(super) async fn passages_of(&self, element: &Element) -> Result<Vec<Passage>> {
        let request =
            PassageRequest { target: Some(element.reference), capture: self.page.capture_of(element.frame) };
        Some(self.passages(element.frame, request).await?)
            .filter(|it| !it.is_empty())
            .ok_or_else(|| vanished(element))
    }

    /// Each passage with its frame, those of the frames inside the target included.
    async fn all_passages(&self, target: Option<&Element>) -> Result<Vec<(i32, Passage)>> {
        let whole = |frame| {
            self.passages(frame, PassageRequest { target: None, capture: self.page.capture_of(frame) })
        };
        let (frame, own) = match target {
            Some(target) => (target.frame, self.passages_of(target).await?),
            None => (TOP_FRAME, whole(TOP_FRAME).await?),
        };
        let mut all: Vec<_> = own.into_iter().map(|passage| (frame, passage)).collect();
        let page = &self.page;
        let is_inside = |&node: &_| {
            let mut outwards = std::iter::successors(Some(node), |&inner| page.parent(inner));
            page.is_visible(node) && target.is_none_or(|target| outwards.any(|outer| outer == target.node))
        };
        let owners = page.frame_owners().filter(is_inside);
        for frame in owners.filter_map(|owner| page.frame_inside(owner)) {
            // A frame may be off limits, or too busy to answer.
            let passages = within(FRAME_TIMEOUT_MS, whole(frame)).await.and_then(Result::ok);
            all.extend(passages.into_iter().flatten().map(|passage| (frame, passage)));
        }
        Ok(all)
    }

    async fn find_words(&mut self, target: Option<&Element>, sought: &Sought<'_>) -> Result<Found> {
        let (frames, mut passages): (Vec<_>, Vec<_>) = self.all_passages(target).await?.into_iter().unzip();
        let mut searched = target.map_or("the page".into(), |target| target.description.clone());
        if target.is_some() && passages[0].secret {
            return Err(Error::new(
                Reason::InvalidArgument,
                format!("{searched} is secret, so it cannot be searched"),
            )
            .with_hint("Give it a whole value with `bsk fill`."));
        }
        if sought.to_change {
            if target.is_some() && !passages.iter().any(Passage::is_writable) {
                return Err(Error::new(
                    Reason::TargetNotFillable,
                    format!("{searched} has no text that can be changed"),
                )
                .with_hint("Name a field or an editor. If a click opens one here, click first."));
            }
            passages
                .iter_mut()
                .filter(|it| !it.is_writable())
                .for_each(|it| *it = Passage { at: it.at, kind: it.kind, ..Default::default() });
            searched = target.map_or("the page's editable text".into(), |_| searched);
        }
        // Asking an editor for all its text takes keys, which only the one that is meant may get.
        let drawn_matches = search::find(&passages, sought.words);
        let only_editor =
            target.is_some() && passages.iter().filter(|it| it.kind != PassageKind::Page).count() == 1;
        for index in 0..passages.len() {
            if passages[index].needs_model()
                && (only_editor || drawn_matches.iter().any(|it| it.passage == index))
            {
                let root = self.root_of(frames[index], &passages[index]).await?;
                // Moving the caret is nothing to take back.
                let effect = self.tab.call().effect.get();
                self.focus(&root, Need::Typing, true).await?;
                self.read_model(&root, &mut passages[index]).await?;
                self.tab.call().effect.set(effect);
            }
        }
        let matches = search::find(&passages, sought.words);
        let chosen = search::choose(&passages, &matches, sought.words, sought.nth, &searched)?;
        if sought.to_change {
            search::check_breaks(&passages[chosen.passage], &chosen.bytes, sought.words)?;
        }
        let (frame, passage) = (frames[chosen.passage], passages.swap_remove(chosen.passage));
        let root = match passage.kind {
            PassageKind::Page => target.filter(|_| chosen.passage == 0).cloned(),
            _ => Some(self.enter(frame, &passage, &chosen.bytes, target).await?),
        };
        self.seeks_hit = false;
        Ok(Found { frame, root, passage, bytes: chosen.bytes, matches: matches.len() })
    }

    async fn root_of(&mut self, frame: i32, passage: &Passage) -> Result<Element> {
        let node = passage.node.and_then(|number| self.page.numbered(frame, number));
        let node =
            node.ok_or_else(|| Error::new(Reason::PageChanged, "the page changed while it was searched"))?;
        targets::element(self.tab, &mut self.page, node).await
    }

    /// Gives a passage's field or editor the focus.
    pub(super) async fn enter(
        &mut self,
        frame: i32,
        passage: &Passage,
        bytes: &Range<usize>,
        target: Option<&Element>,
    ) -> Result<Element> {
        let root = self.root_of(frame, passage).await?;
        if target.is_none() {
            self.name_hit(root.node);
        }
        let had_focus = self.has_focus(&root).await?;
        // A long editor is brought into view at the part that is meant.
        self.focus(target.filter(|_| passage.part.is_some()).unwrap_or(&root), Need::Typing, true).await?;
        if passage.kind == PassageKind::Editor && !had_focus {
            let (start, end) = to_units(&passage.text, bytes);
            let touch = Step::Touch { target: Some(root.reference), start, end, press: true };
            self.perform(frame, vec![touch.into()]).await?;
        }
        self.rest(frame, true).await?;
        Ok(root)
    }

    /// A point on the first of these words in an element, from its corner. None if they are not there.
    pub async fn point_of_words(&self, element: &Element, words: &str) -> Result<Option<Point>> {
        let passages = self.passages_of(element).await?;
        let (passage, scope) = (&passages[0], passages[0].scope());
        let found = search::find(&passages[..1], words.trim()).into_iter().next();
        let is_drawn_here = matches!(passage.kind, PassageKind::Page | PassageKind::Editor);
        let Some(found) = found.filter(|it| is_drawn_here && scope.contains(&it.bytes.start)) else {
            return Ok(None);
        };
        let (start, end) = to_units(&passage.text, &found.bytes);
        probe::call(self.tab, element.frame, operations::POINT_IN_PASSAGE, &(element.reference, start, end))
            .await
    }
}
