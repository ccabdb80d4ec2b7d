//! Telling a developer of the errors that their page threw outside any action, as it loaded or during a wait.

use lendtab_core::input::failures::Failures;
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_protocol::policy::{Journal, Shows};
use lendtab_protocol::{Reason, Result};

use crate::page::{logs, secrets, sources};
use crate::pipeline::handlers::Done;
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;
use crate::state::masking;

const COLLECT_TIMEOUT_MS: u64 = 100;

/// Pages on the web throw all the time, and the agent can mend none of it.
pub fn is_due(tab: &OnTab) -> bool {
    let call = tab.call();
    (call.policy.ends_with_view || call.policy.journal == Journal::Check)
        && call.is_printed
        && logs::is_on_loopback(tab.id())
}

pub async fn tell(tab: &OnTab, outcome: &mut Result<Done>) {
    if outcome.as_ref().is_err_and(|it| !matches!(it.reason, Reason::WaitTimeout | Reason::AssertionFailed)) {
        return;
    }
    // The command is done, and must not run out of time over this.
    let time_left = tab.call().deadline_ms.saturating_sub(clock::now()) / 3;
    if tab.call().policy.ends_with_view {
        // A new page's first messages may still be with its hooks.
        within(time_left.min(COLLECT_TIMEOUT_MS), Box::pin(logs::collect_frame(tab, TOP_FRAME))).await;
    }
    if tab.read(|tab| Failures::untold(&tab.logs).has_errors()) != Ok(true) {
        return;
    }
    let prepare = async {
        secrets::learn(tab).await;
        sources::console::catch_up(tab.id()).await;
    };
    if within(time_left.min(sources::console::TIMEOUT_MS), Box::pin(prepare)).await.is_none() {
        return;
    }
    let masker = masking::masker(tab.session(), Shows::ScriptData);
    let note = tab.update(|tab| {
        let note = Failures::untold(&tab.logs).as_note(|text| masker.text(text).into());
        tab.logs.note_errors_told();
        note
    });
    match (note.flatten(), outcome) {
        (Some(note), Ok(_)) => tab.call().note(note),
        (Some(note), Err(error)) => error.message.extend(["\n", &note]),
        (None, _) => {}
    }
}
