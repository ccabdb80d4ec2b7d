//! Answering a page's dialogs as the command says. The page's hooks stand in for them.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use lendtab_core::tab::dialogs::{guard_error, kept_page};
use lendtab_core::tab::operations::{self, DialogReply};
use lendtab_protocol::{DialogAnswer, Error, Reason, Result, TabId};
use wasm_bindgen_futures::spawn_local;

use super::{hooks, probe};
use crate::state::handles::OnTab;
use crate::state::registry;

const MAX_TEXT_BYTES: usize = 4096;

/// Dialogs are accepted while this lives, in the tab's present documents and in those that it loads.
pub struct DialogAnswers {
    tab: TabId,
    session: String,
}

impl DialogAnswers {
    pub async fn set(tab: &OnTab) -> Result<Option<Self>> {
        let scope = &tab.call().scope;
        if scope.dialog == DialogAnswer::Dismiss {
            return Ok(None);
        }
        if scope.dialog_text.as_ref().is_some_and(|text| text.len() > MAX_TEXT_BYTES) {
            let message = format!("--dialog-text may have {MAX_TEXT_BYTES} bytes at most");
            return Err(Error::new(Reason::InvalidArgument, message));
        }
        let guard = Self { tab: tab.id(), session: tab.session().into() };
        let answers =
            operations::ANSWER_DIALOGS.message(&Some(DialogReply { text: scope.dialog_text.clone() }));
        hooks::mark(tab.id(), Some(&BASE64_URL_SAFE_NO_PAD.encode(&answers.request))).await;
        probe::tell_all_frames(tab.id(), tab.session(), answers).await;
        Ok(Some(guard))
    }
}

impl Drop for DialogAnswers {
    fn drop(&mut self) {
        let (tab, session) = (self.tab, std::mem::take(&mut self.session));
        if registry::is_leased(tab) {
            drop(hooks::mark(tab, None));
            let dismiss = operations::ANSWER_DIALOGS.message(&None);
            spawn_local(async move { probe::tell_all_frames(tab, &session, dismiss).await });
        }
    }
}

/// Fails if a leave-page guard objects and the command does not overrule it. Else Chrome will not ask.
pub async fn ask_to_leave(tab: &OnTab) -> Result<()> {
    let regardless = tab.call().scope.dialog == DialogAnswer::Accept;
    probe::tell_all_frames(tab.id(), tab.session(), operations::MAY_LEAVE.message(&regardless)).await;
    report(tab)
}

/// Moves the tab's dialogs into this call's result. A guard that kept the page makes it a failure.
pub fn report(tab: &OnTab) -> Result<()> {
    let dialogs = tab.update(|tab| tab.dialogs.take()).unwrap_or_default();
    if dialogs.iter().any(kept_page) {
        return Err(guard_error().with_data("dialogs", dialogs));
    }
    tab.call().notices.borrow_mut().dialogs.extend(dialogs);
    Ok(())
}

/// Keeps a page from asking when its own session closes it.
pub async fn waive_guard(tab: TabId, session: &str) {
    probe::tell_all_frames(tab, session, operations::MAY_LEAVE.message(&true)).await;
}
