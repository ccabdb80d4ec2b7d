//! Reading a control back after a write, though the page may have drawn it anew.

use lendtab_core::input::control::{Control, Kind};
use lendtab_core::input::fill::ReadBack;
use lendtab_core::input::typing;
use lendtab_core::secrets::MASK;
use lendtab_protocol::{RefId, Result};

use crate::act::action::Action;
use crate::page::targets::{self, Element};

impl Action<'_> {
    /// What stands in the latest capture for an element that the action found: itself, or its successor.
    pub async fn continuation(&mut self, reference: RefId) -> Result<Option<Element>> {
        let before = self.first_page.as_ref().unwrap_or(&self.page);
        let node = self.page.continuation(before, reference).filter(|_| !self.has_left());
        let Some(node) = node else { return Ok(None) };
        let element = targets::element(self.tab, &mut self.page, node).await?;
        self.own_refs.extend([reference, element.reference]);
        Ok(Some(element))
    }

    /// The contents of a control or of its successor, which the result then counts as read back, or as not.
    pub async fn read_back(&mut self, element: &Element, control: &Control) -> Result<Option<Control>> {
        // A label or a wrapper only stands for the control.
        let before = self.first_page.as_ref().unwrap_or(&self.page);
        let inner = control.reference.filter(|&inner| before.node_of(inner).is_some());
        let now = match self.continuation(inner.unwrap_or(element.reference)).await? {
            Some(now) => self.contents(&now).await?,
            // A capture passes over what has been hidden, which can be read all the same.
            None if self.page.node_of(inner.unwrap_or(element.reference)).is_none() => {
                self.contents(element).await?
            }
            None => None,
        };
        self.note_read_back(now.is_some());
        Ok(now)
    }

    /// Reads back the field in which typing began, and gives its value if the page reformatted that. Keys go where
    /// the page sends them, so what is missing was refused only if it can have gone nowhere else.
    pub async fn read_back_typed(
        &mut self,
        frame: i32,
        before: Option<Control>,
        typed: &str,
    ) -> Result<Option<String>> {
        let element = match before.as_ref().and_then(|field| field.reference) {
            Some(reference) => self.continuation(reference).await?,
            None => None,
        };
        let now = match &element {
            Some(element) => self.contents(element).await?,
            None => None,
        };
        let (Some(before), Some(element), Some(now)) = (before, element, now) else {
            self.note_read_back(false);
            return Ok(None);
        };
        // A one-line field takes a line break as Enter.
        let text = if now.kind() == Kind::TextInput { typed.trim_end_matches('\n') } else { typed };
        let text = text.trim_end_matches('\t');
        let verdict = typing::judge(&before, text, &now.value);
        if verdict == ReadBack::Mismatch {
            let focus = self.focused(frame).await?.1;
            let may_be_elsewhere = typed.contains(['\n', '\t'])
                || (focus.kind().takes_text() && !now.focused)
                // Editors indent and complete, and some draw their text away from the field.
                || self.page.takes_keys_for_editor(element.node)
                || (now.kind() == Kind::Editor && (&now.value, now.markup_length) != (&before.value, before.markup_length))
                || self.changes().is_some_and(|changes| typing::went_elsewhere(text, &now.value, &changes));
            if !may_be_elsewhere {
                return Err(self.refusal(typing::mismatch(&now, &element.description, text)).await);
            }
        }
        self.note_read_back(verdict != ReadBack::Mismatch);
        Ok((verdict == ReadBack::Reformatted).then(|| if now.secret { MASK.into() } else { now.value }))
    }

    /// Of several writes in one action, all must have been read back.
    pub fn note_read_back(&self, was_read: bool) {
        let mut facts = self.tab.call().facts.borrow_mut();
        facts.read_back = Some(was_read && facts.read_back != Some(false));
    }
}
