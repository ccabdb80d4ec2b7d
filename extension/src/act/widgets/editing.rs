//! Fields that take text only after a click, and text that a click turns into a field.

use lendtab_core::input::aim::Need;
use lendtab_core::input::control::{Control, Kind};
use lendtab_core::input::fill::{self, ReadBack};
use lendtab_core::input::keys::Chord;
use lendtab_core::input::mouse;
use lendtab_core::input::step::Step;
use lendtab_core::widgets::editing::{self, Clicked};
use lendtab_protocol::commands::{Button, Filled};
use lendtab_protocol::{EffectState, Error, Query, Reason, Result};

use crate::act::action::Action;
use crate::page::targets::{self, Element};

/// A field that a click has opened.
pub struct Woken {
    pub field: Element,
    clicked: Clicked,
    is_cell: bool,
    old_text: String,
}

impl Action<'_> {
    /// Clicks something that takes no text yet, and then tries a double click, and in a cell F2. Gives the field
    /// that opened, which has focus. Nothing is tried on a button, a link or the like.
    pub async fn wake_field(&mut self, element: &Element) -> Result<Option<Woken>> {
        let node = self.page.node_of(element.reference).filter(|&node| editing::may_wake(&self.page, node));
        let Some(node) = node else { return Ok(None) };
        let (is_cell, old_text) = (editing::is_in_cell(&self.page, node), self.page.text(node).to_owned());
        let (effect, query) = (self.tab.call().effect.get(), Query::Ref(element.reference));
        let place = self.click(element).await?.rect.unwrap_or_default();
        let clicked = Clicked { reference: element.reference, place };
        for attempt in 0.. {
            if !self.capture_again(Some(&query)).await? || self.has_left() {
                return Ok(None);
            }
            let before = self.first_page.as_ref().unwrap_or(&self.page);
            if let Some(editor) = clicked.editor(before, &self.page) {
                let field = targets::element(self.tab, &mut self.page, editor).await?;
                if !self.has_focus(&field).await? {
                    self.focus(&field, Need::Typing, true).await?;
                }
                return Ok(Some(Woken { field, clicked, is_cell, old_text }));
            }
            // A click that did something else is not repeated. In a grid, it only selects.
            let is_grid = is_cell && before.role(before.node_of(element.reference).unwrap_or(node)) != "cell";
            match attempt {
                _ if !(self.is_untouched() || is_grid && self.reaction.requests == 0) => break,
                0 => {
                    let twice = |at, aimed| mouse::click(at, aimed, Button::Left, 2);
                    match self.point(Some(element), Need::Click, None, twice).await {
                        Err(error) if error.reason == Reason::ElementCovered => break,
                        // A grid may draw a cell anew as it selects it.
                        Err(error) if matches!(error.reason, Reason::RefNotFound | Reason::RefChanged) => {
                            self.point(None, Need::Click, Some(place.middle()), twice).await?
                        }
                        reach => reach?,
                    };
                }
                1 if is_cell => _ = self.press(element.frame, &Chord::plain("F2"), 0).await?,
                _ => break,
            }
        }
        if self.is_untouched() && effect == EffectState::None {
            self.tab.call().effect.set(effect);
        }
        Ok(None)
    }

    /// Clicks a field that is still as it was `before` some text, if nothing at all came of that text. True if
    /// the text is worth entering again.
    pub async fn click_if_ignored(&mut self, element: &Element, before: &Control) -> Result<bool> {
        let is_plain = matches!(before.kind(), Kind::TextInput | Kind::Number | Kind::TextArea);
        let is_full =
            before.max_length.is_some_and(|most| before.value.encode_utf16().count() >= most as usize);
        let is_proxy =
            self.page.node_of(element.reference).is_none_or(|it| self.page.takes_keys_for_editor(it));
        let has_dialog = self.tab.read(|tab| tab.dialogs.has_untold())?;
        if !is_plain || is_full || is_proxy || has_dialog || !self.is_untouched() || self.has_failures() {
            return Ok(false);
        }
        if self.contents(element).await?.is_none_or(|now| now.value != before.value) {
            return Ok(false);
        }
        self.click(element).await?;
        self.settle().await?;
        self.tab.call().note("the field ignored the text, so it was clicked and given it again");
        self.has_focus(element).await
    }

    /// Whether the page shows no sign of the input so far, and has told no server of it.
    pub fn is_untouched(&self) -> bool {
        self.is_as_found() && self.reaction.requests == 0
    }

    /// The error for a target that took no text, with what came of any click on it.
    pub async fn still_closed(&mut self, mut error: Error) -> Error {
        if self.first_page.is_none() {
            return error;
        }
        error.message += ", and clicking it opened no field";
        let hint = match self.is_untouched() {
            true => "If another control unlocks it or opens its editor, click that first.",
            false => "The click did something else. Go on from what the page shows now.",
        };
        self.refusal(error.with_hint(hint)).await
    }

    /// Writes in an editor that has opened for `target`, closes it, and reads what the target shows then.
    pub async fn fill_opened(
        mut self,
        target: &Element,
        woken: Woken,
        field: Control,
        (value, append): (&str, bool),
    ) -> Result<Filled> {
        let Woken { field: editor, clicked, is_cell, old_text } = woken;
        fill::check(&field, &editor.description, value)?;
        let is_in_form = editing::is_in_wider_form(&self.page, editor.node);
        let (kind, wanted, held) = self.write(&editor, &field, value, append).await?;
        if fill::judge(kind, &wanted, &held) == ReadBack::Mismatch {
            self.capture_again(None).await?;
            let error = fill::mismatch(&Control { value: held, ..field }, &editor.description, &wanted);
            return Err(self.refusal(error).await);
        }
        let (enter, query) = (Chord::plain("Enter"), Query::Ref(target.reference));
        let is_one_line = !matches!(kind, Kind::TextArea | Kind::Editor);
        if self.has_focus(&editor).await? {
            if is_one_line && !is_in_form {
                self.press(editor.frame, &enter, 0).await?;
            } else if is_one_line || is_cell {
                // The page hears the key, but no form is sent and no line is broken.
                let keypress = enter.event("keypress").unless(&["keydown"]);
                self.perform(
                    editor.frame,
                    vec![enter.event("keydown").into(), keypress, enter.event("keyup").into()],
                )
                .await?;
            }
        }
        let mut readable = self.capture_again(Some(&query)).await?;
        if self.open_editor(&clicked).is_some() && self.has_focus(&editor).await? {
            self.perform(editor.frame, vec![Step::Blur { target: editor.reference }.into()]).await?;
            readable = self.capture_again(Some(&query)).await?;
        }
        let is_open = self.open_editor(&clicked).is_some_and(|it| it == editor.reference);
        let shown = match () {
            () if !readable || self.has_left() => None,
            () if is_open => self.contents(&editor).await?.map(|it| it.value),
            () => clicked.text(&self.page).filter(|_| !field.secret),
        };
        if is_open {
            self.tab.call().note("its editor is still open, so the page may not have saved the value");
        }
        let verdict = shown.as_ref().map(|shown| editing::judge(&old_text, &wanted, shown));
        self.note_read_back(shown.is_some());
        if verdict == Some(ReadBack::Mismatch) {
            let now = Control { value: shown.unwrap_or_default(), ..field };
            let error = fill::mismatch(&now, &target.description, &wanted).with_hint(
                "Its editor took the value and has closed. The page refused it, or shows it in another form.",
            );
            return Err(self.refusal(error).await);
        }
        Ok(Filled {
            acted: self.into_report(readable).await?,
            value_length: wanted.chars().count(),
            reformatted: shown.filter(|_| verdict == Some(ReadBack::Reformatted) && !field.secret),
        })
    }

    fn open_editor(&self, clicked: &Clicked) -> Option<lendtab_protocol::RefId> {
        self.page.ref_of(clicked.editor(self.first_page.as_ref()?, &self.page)?)
    }
}
