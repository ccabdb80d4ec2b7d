//! Answering a page's dialogs as the command says. The hooks in `page/hooks/dialogs.js` stand in for them.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures_util::future::join_all;
use lendtab_core::tab::dialogs::{guard_error, kept_page};
use lendtab_protocol::{DialogAnswer, Error, Reason, Result, TabId};
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::chrome::tabs;
use crate::clock::within;
use crate::context::OnTab;
use crate::{early_hooks, probe, state};

/// A page that cannot answer cannot object either.
const FRAME_TIMEOUT_MS: u64 = 700;
const MAX_TEXT_BYTES: usize = 4096;

/// Dialogs are accepted while this lives, in the tab's present documents and in those that it loads.
pub struct DialogAnswers {
    tab: TabId,
    session: String,
}

impl DialogAnswers {
    pub async fn set(tab: &OnTab) -> Result<Option<Self>> {
        let scope = &tab.call.scope;
        if scope.dialog == DialogAnswer::Dismiss {
            return Ok(None);
        }
        if scope.dialog_text.as_ref().is_some_and(|text| text.len() > MAX_TEXT_BYTES) {
            return Err(Error::new(
                Reason::InvalidArgument,
                format!("--dialog-text may have {MAX_TEXT_BYTES} bytes at most"),
            ));
        }
        let guard = Self { tab: tab.id, session: tab.session.clone() };
        let answers = json!({ "text": scope.dialog_text });
        early_hooks::mark(tab.id, Some(&BASE64_URL_SAFE_NO_PAD.encode(answers.to_string()))).await;
        in_every_frame(tab.id, &tab.session, "answerDialogs", answers).await;
        Ok(Some(guard))
    }
}

impl Drop for DialogAnswers {
    fn drop(&mut self) {
        let (tab, session) = (self.tab, std::mem::take(&mut self.session));
        if state::read(|state| state.registry.lease(tab).is_some()) {
            drop(early_hooks::mark(tab, None));
            spawn_local(async move { in_every_frame(tab, &session, "answerDialogs", Value::Null).await });
        }
    }
}

impl OnTab {
    /// Fails if a leave-page guard objects and the command does not overrule it. Else Chrome will not ask.
    pub async fn ask_to_leave(&self) -> Result<()> {
        let regardless = self.call.scope.dialog == DialogAnswer::Accept;
        in_every_frame(self.id, &self.session, "mayLeave", regardless.into()).await;
        self.report_dialogs()
    }

    /// Moves the tab's dialogs into this call's result. A guard that kept the page makes it a failure.
    pub fn report_dialogs(&self) -> Result<()> {
        let dialogs = self.update(|tab| tab.dialogs.take()).unwrap_or_default();
        if dialogs.iter().any(kept_page) {
            return Err(guard_error().with_data("dialogs", dialogs));
        }
        self.call.notices.borrow_mut().dialogs.extend(dialogs);
        Ok(())
    }
}

/// Keeps a page from asking when its own session closes it.
pub async fn waive_guard(tab: TabId, session: &str) {
    in_every_frame(tab, session, "mayLeave", true.into()).await;
}

pub async fn in_every_frame(tab: TabId, session: &str, operation: &str, request: Value) {
    let (frames, request) = (tabs::frames(tab).await.unwrap_or_default(), request.to_string());
    let calls = frames.iter().map(|frame| probe::run(tab, frame.frame_id, session, operation, &request));
    within(FRAME_TIMEOUT_MS, join_all(calls)).await;
}
