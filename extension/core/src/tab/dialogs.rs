//! The dialogs that a tab has raised, until a result tells of them.

use lendtab_protocol::text::shorten;
use lendtab_protocol::{Dialog, Error, Reason};

/// A page in a loop of alerts is not worth more.
const KEPT: usize = 10;
const KINDS: [&str; 4] = ["alert", "confirm", "prompt", "beforeunload"];

#[derive(Debug, Default)]
pub struct DialogLog {
    untold: Vec<Dialog>,
    count: u64,
    /// A dialog that was left to the person is open.
    pub blocked: bool,
}

impl DialogLog {
    /// The page can forge any of it, so all of it is bounded.
    pub fn record(&mut self, dialog: Dialog) {
        self.count += 1;
        if self.untold.len() < KEPT && KINDS.contains(&dialog.kind.as_str()) {
            self.untold.push(Dialog {
                message: shorten(&dialog.message, 500),
                url: shorten(&dialog.url, 500),
                default_prompt: dialog.default_prompt.map(|text| shorten(&text, 200)),
                handled: if dialog.handled == "accepted" { "accepted" } else { "dismissed" }.into(),
                sequence: self.count,
                ..dialog
            });
        }
    }

    pub fn has_untold(&self) -> bool {
        !self.untold.is_empty()
    }

    pub fn take(&mut self) -> Vec<Dialog> {
        std::mem::take(&mut self.untold)
    }
}

/// Whether this is a leave-page guard that kept the page.
pub fn kept_page(dialog: &Dialog) -> bool {
    dialog.kind == "beforeunload" && dialog.handled == "dismissed"
}

pub fn guard_error() -> Error {
    Error::new(Reason::LeavePageGuard, "the page's leave-page guard (beforeunload) kept it open")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_bounded_and_still_counted() {
        let mut log = DialogLog::default();
        let alert = Dialog { kind: "alert".into(), message: "x".repeat(9000), ..Default::default() };
        (0..50).for_each(|_| log.record(alert.clone()));
        assert_eq!(log.take().iter().map(|it| it.message.chars().count()).collect::<Vec<_>>(), [501; KEPT]);
        log.record(alert);
        assert_eq!(log.take()[0].sequence, 51);
    }
}
