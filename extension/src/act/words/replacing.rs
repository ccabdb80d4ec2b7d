//! Changing some words of a field or an editor, and reading all of it back.

use lendtab_core::input::control::ControlRequest;
use lendtab_core::input::fill::{self, ReadBack};
use lendtab_core::input::key_defaults::insert;
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::{Clipping, Step};
use lendtab_core::words::changes::{Edit, Replacement};
use lendtab_core::words::passage::{Passage, PassageKind, to_bytes, to_units};
use lendtab_core::words::place::place;
use lendtab_core::words::search;
use lendtab_protocol::commands::Filled;
use lendtab_protocol::policy::Shows;
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Query, Reason, Result, Semantic};

use super::finding::Found;
use crate::act::action::Action;
use crate::page::targets::Element;
use crate::state::masking;

impl Action<'_> {
    /// What `fill` is to change, if its target is only a part of an editor. Words that merely point at the editor
    /// are refused, since all the rest of its text would be lost.
    pub async fn part_to_fill(&mut self, element: &Element, append: bool) -> Result<Option<Found>> {
        let passage = self.passages_of(element).await?.swap_remove(0);
        if passage.kind != PassageKind::Editor || passage.read_only {
            return Ok(None);
        }
        if let Some(Query::Semantic(Semantic { text: Some(words), .. })) =
            self.locator.as_ref().filter(|_| !append)
            && let [found, ..] = &search::find(std::slice::from_ref(&passage), words)[..]
            && found.bytes.len() < passage.text.trim().len()
        {
            let words = quote(&shorten(words, 80));
            return Err(Error::new(Reason::InvalidArgument, format!("{words} is only a part of an editor's text"))
                .with_hint(format!("Change just those words with `bsk fill --replace {words} --value NEW`, or name the editor to replace all of it.")));
        }
        if !passage.is_partial() {
            return Ok(None);
        }
        let scope = passage.scope();
        let root = self.enter(element.frame, &passage, &scope, Some(element)).await?;
        let bytes = if append { scope.end..scope.end } else { scope };
        if bytes.is_empty() {
            self.perform(element.frame, vec![Step::CaretInto { target: element.reference }.into()]).await?;
        }
        Ok(Some(Found { frame: element.frame, root: Some(root), passage, bytes, matches: 1 }))
    }

    /// Puts `new` in the place of what was found, and reports.
    pub async fn replace_found(mut self, found: Found, new: &str) -> Result<Filled> {
        let Some(root) = &found.root else {
            return Err(Error::new(Reason::TargetNotFillable, "this text cannot be changed"));
        };
        let replacement = Replacement::new(&found.passage, found.bytes.clone(), new);
        replacement.check()?;
        if found.passage.kind == PassageKind::Field {
            self.check_value(root, &replacement.expected).await?;
        }
        for edit in replacement.edits() {
            self.make_edit(&found, edit).await?;
        }
        if found.passage.kind == PassageKind::Field {
            self.perform(found.frame, vec![Step::Commit.into()]).await?;
        }
        let readable = self.capture_again(None).await?;
        let now = self.read_again(root, &found.passage).await?;
        self.note_read_back(now.is_some());
        let mut reformatted = None;
        if let Some(now) = &now {
            if replacement.is_in(now) {
                if !replacement.keeps_formatting(now) {
                    self.tab.call().note("the editor did not keep all the formatting: check what it shows");
                }
            } else if now.kind == PassageKind::Field
                && self.is_reformatted(root, &replacement.expected, now).await?
            {
                reformatted = Some(place(&now.text, &(0..now.text.len())).selected);
            } else {
                return Err(self.refusal(replacement.mismatch(now, &root.description)).await);
            }
        }
        let mut written = Passage { text: replacement.expected.clone(), ..Default::default() };
        written.blank_secrets(&masking::masker(self.tab.session(), Shows::Text));
        let stretch = to_units(&replacement.expected, &replacement.written);
        let bytes = to_bytes(&written.text, stretch);
        // The last edit leaves the caret anywhere in the new words, and a person's would be after them.
        if now.is_some() && reformatted.is_none() {
            let after = Found { passage: Passage { kind: found.passage.kind, ..written.clone() }, ..found };
            self.select_stretch(&after, (stretch.1, stretch.1), true).await?;
            self.tab.call().facts.borrow_mut().selection =
                Some(place(&written.text, &(bytes.end..bytes.end)));
        }
        let value_length = now.unwrap_or(written).text.chars().count();
        Ok(Filled { acted: self.into_report(readable).await?, value_length, reformatted })
    }

    async fn check_value(&self, field: &Element, value: &str) -> Result<()> {
        let request = ControlRequest { target: Some(field.reference), contents: false, trial: None };
        let control = self.control(field.frame, request).await?.unwrap_or_default();
        fill::check(&control, &field.description, value)
    }

    async fn is_reformatted(&self, field: &Element, wanted: &str, now: &Passage) -> Result<bool> {
        let kind = self.contents(field).await?.unwrap_or_default().kind();
        Ok(now.text != wanted && fill::judge(kind, wanted, &now.text) == ReadBack::Reformatted)
    }

    async fn make_edit(&mut self, found: &Found, Edit { start, end, text }: Edit) -> Result<()> {
        let frame = found.frame;
        let is_empty_line = start == end && found.passage.is_empty_line_at(start);
        if !is_empty_line {
            self.select_stretch(found, (start, end), true).await?;
        }
        let pastes =
            found.passage.is_code || (found.passage.kind == PassageKind::Editor && text.contains('\n'));
        if text.is_empty() && found.passage.kind != PassageKind::Field {
            self.press(frame, &Chord::plain("Backspace"), 0).await?;
        } else if pastes {
            let content = Some(Clipping { text: text.clone(), ..Default::default() });
            if !self
                .perform(frame, vec![Step::Clipboard { event: "paste", content }.into()])
                .await?
                .cancelled("paste")
            {
                self.write_lines(frame, &text).await?;
            }
        } else {
            self.perform(frame, insert(&text)).await?;
        }
        self.rest(frame, false).await
    }

    /// What the field or editor holds now, or the one that the page has drawn in its place.
    async fn read_again(&mut self, root: &Element, before: &Passage) -> Result<Option<Passage>> {
        let Some(root) = self.continuation(root.reference).await? else { return Ok(None) };
        let mut now = self.passages_of(&root).await?.swap_remove(0);
        if before.kind == PassageKind::Drawn {
            now.kind = PassageKind::Drawn;
            self.read_model(&root, &mut now).await?;
        }
        Ok(Some(now))
    }
}
