//! What counts as a change after an action, and what the agent is told if there was none.

use lendtab_protocol::commands::ActionResult;

use super::failures::Attribution;
use super::settle::Activity;

/// Signs of a reaction that the page's text does not show.
#[derive(Debug, Default)]
pub struct Reaction {
    pub requests: u32,
    restyled: bool,
    edited: bool,
    pub caret_moved: bool,
    pub caret_news: CaretNews,
    scrolled: bool,
    asks_for_file: bool,
    unhooked: bool,
    pub files_held: u32,
    pub attribution: Attribution,
    /// How far what was dragged has moved.
    pub moved: Option<(i32, i32)>,
    /// The pointer may have been on a canvas.
    pub drawn: bool,
    /// The input was meant to set something off, so no reaction calls for advice.
    pub expected: bool,
    /// If the page asks for a file, `upload` is the command that was meant.
    pub suggests_upload: bool,
}

/// When the result says where a caret that moved is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CaretNews {
    #[default]
    Never,
    UnlessAtEnd,
    Always,
}

impl Reaction {
    /// Takes what each watched frame has seen since the action began.
    pub fn note(&mut self, frames: &[Activity]) {
        self.requests = frames.iter().map(|frame| frame.requests).fold(0, u32::saturating_add);
        self.restyled = frames.iter().any(|frame| frame.mutations > 0);
        self.edited = frames.iter().any(|frame| frame.edited);
        self.caret_moved = frames.iter().any(|frame| frame.caret_moved);
        self.scrolled = frames.iter().any(|frame| frame.scrolled);
        self.asks_for_file = frames.iter().any(|frame| frame.asks_for_file);
        self.unhooked = frames.iter().any(|frame| frame.unhooked);
        self.files_held = frames.iter().map(|frame| frame.files_held).max().unwrap_or_default();
        self.attribution = Attribution::default();
        for frame in frames {
            let told: Attribution = crate::json::parse(&frame.attribution).unwrap_or_default();
            self.attribution.errors.extend(told.errors);
            self.attribution.background.extend(told.background);
            self.attribution.has_unsent |= told.has_unsent;
        }
    }

    /// Whether the page did anything at all, seen or not.
    pub fn has_stirred(&self) -> bool {
        self.restyled || self.edited || self.requests > 0
    }

    /// Whether the result has anything to show for the action.
    pub fn has_changed(&self, report: &ActionResult) -> bool {
        report.changed
            || self.edited
            || report.changes.is_some()
            || report.navigated_to.is_some()
            || !report.new_tabs.is_empty()
    }

    /// Decides whether the action changed anything, and gives the notes that go with the result. A dialog or a
    /// failure in the page makes it `explained`.
    pub fn conclude(&self, report: &mut ActionResult, explained: bool) -> Vec<String> {
        let mut notes = Vec::new();
        if self.unhooked {
            notes.push(
                "this page keeps Lendtab from seeing its errors and answering its dialogs, until `bsk reload`".into(),
            );
        }
        let explained = explained || self.unhooked;
        let asked_for_file = self.asks_for_file && self.suggests_upload;
        if asked_for_file {
            let target = report.used_ref.as_deref().unwrap_or("TARGET");
            notes.push(format!("this asks for a file: use `bsk upload {target} --file PATH`"));
        }
        report.changed = self.has_changed(report);
        if report.changed {
            return notes;
        }
        let moved = self.moved.map(|(x, y)| format!("it moved by ({x}, {y})"));
        if let Some(movement) = self.scrolled.then(|| "the page scrolled".into()).or(moved) {
            report.changed = true;
            notes.push(movement);
        } else if self.expected && !asked_for_file && !explained && report.validation.is_empty() {
            notes.extend(self.advice(report.settled));
        }
        notes
    }

    /// A person is the last resort: a page that reacted at all has taken the input.
    fn advice(&self, settled: bool) -> Option<String> {
        Some(match self {
            Self { requests: 1.., .. } => {
                format!("the page made {} request(s), so do not repeat this blindly.", self.requests)
            }
            Self { drawn: true, .. } => "what a canvas draws shows only in `bsk screenshot`.".into(),
            Self { restyled: true, .. } => {
                "only styles or hidden parts changed; `bsk screenshot` would show them.".into()
            }
            _ if !settled => return None,
            _ => "If the site needs a real person for this, use `bsk request-help`.".into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(frame: Activity, mut report: ActionResult, raised_dialog: bool) -> (bool, String) {
        let mut reaction = Reaction { expected: true, suggests_upload: true, ..Default::default() };
        reaction.note(&[Activity::default(), frame]);
        let notes = reaction.conclude(&mut report, raised_dialog);
        (report.changed, notes.join("|"))
    }

    #[test]
    fn content_an_edit_or_a_scroll_is_a_change() {
        let quiet = Activity::default;
        let shown = ActionResult { changes: Some("+ Saved".into()), ..Default::default() };
        assert_eq!(after(Activity { scrolled: true, ..quiet() }, shown, false), (true, "".into()));
        assert_eq!(
            after(Activity { edited: true, ..quiet() }, ActionResult::default(), false),
            (true, "".into())
        );
        let scrolled = after(Activity { scrolled: true, ..quiet() }, ActionResult::default(), false);
        assert_eq!(scrolled, (true, "the page scrolled".into()));
    }

    #[test]
    fn a_request_or_a_restyle_is_no_change_but_is_told() {
        for (frame, told) in [
            (Activity { requests: 2, mutations: 1, ..Default::default() }, "the page made 2 request(s)"),
            (Activity { mutations: 1, ..Default::default() }, "only styles"),
            (Activity { asks_for_file: true, ..Default::default() }, "this asks for a file"),
            (Activity::default(), "If the site needs a real person"),
        ] {
            let (changed, notes) = after(frame, ActionResult { settled: true, ..Default::default() }, false);
            assert_eq!(notes.contains("request-help"), told.contains("person"));
            assert!(!changed && notes.starts_with(told) && !notes.contains('|'), "{notes}");
        }
    }

    #[test]
    fn a_dialog_or_a_refused_form_explains_itself() {
        assert_eq!(after(Activity::default(), ActionResult::default(), true), (false, "".into()));
        let refused = ActionResult { validation: vec!["Fill this in".into()], ..Default::default() };
        assert_eq!(after(Activity::default(), refused, false), (false, "".into()));
    }
}
