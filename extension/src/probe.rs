//! Calling the probe in a leased tab's frames.

use futures_util::future::join_all;
use lendtab_core::address::{BLANK, is_web_page, without_details};
use lendtab_protocol::{Error, Reason, Result, TabId};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::chrome::{bridge, tabs};
use crate::clock::{self, race};
use crate::context::OnTab;
use crate::{guard, state};

pub const TOP_FRAME: i32 = 0;
/// The answer of a step that closed or replaced its page can come after the news of that.
const LAST_WORDS_MS: u64 = 150;

impl OnTab {
    /// Runs one of the operations in `page/probe.js`, injecting the probe if need be.
    /// Fails with `PageChanged` if the document goes away first.
    pub async fn probe<T: DeserializeOwned>(
        &self,
        frame: i32,
        operation: &str,
        request: impl Serialize,
    ) -> Result<T> {
        let answer = self.probe_json(frame, operation, &json!(request).to_string()).await?;
        let failed =
            |cause| Error::new(Reason::BrowserError, format!("the page's {operation} step failed: {cause}"));
        serde_json::from_str::<Result<T, String>>(&answer)
            .map_err(|cause| failed(cause.to_string()))?
            .map_err(failed)
    }

    async fn probe_json(&self, frame: i32, operation: &str, request: &str) -> Result<String> {
        let mark = self.read(|tab| tab.loading.mark())?;
        let ask = run(self.id, frame, &self.session, operation, request);
        // A document that enters the back/forward cache never answers.
        let replaced = async {
            let departure = self.until(|tab| tab.loading.replaced_since(mark).then_some(None)).await;
            clock::sleep(LAST_WORDS_MS).await;
            departure
        };
        if frame == TOP_FRAME {
            self.call.page_asked_at_ms.set(Some(clock::now()));
        }
        let answer = Box::pin(race(replaced, ask));
        let is_first = frame == TOP_FRAME && self.call.page_unproven.get();
        let answer = if is_first { self.first_answer(answer).await } else { answer.await };
        self.call.page_asked_at_ms.set(None);
        match answer {
            Ok(answer) => answer.filter(|answer| !answer.is_empty()).ok_or_else(page_changed),
            Err(error) if error.reason == Reason::BrowserError => Err(self.explain(error)?),
            Err(error) => Err(error),
        }
    }

    /// Puts Chrome's refusal to run a script in our own terms.
    fn explain(&self, error: Error) -> Result<Error> {
        let url = self.read(|tab| tab.loading.url.clone())?;
        let says = |words: &[&str]| words.iter().any(|word| error.message.contains(word));
        let unscriptable =
            |why: &str| Error::new(Reason::PageNotScriptable, format!("tab {} {why}", self.id));
        Ok(if says(&["was removed", "No frame with", "No document with", "was closed", "is not ready"]) {
            page_changed()
        } else if says(&["error page"]) {
            unscriptable(&format!("shows the browser's error page for {}", without_details(&url)))
        } else if url == BLANK {
            unscriptable("is blank")
                .with_hint("Load a page with `bsk navigate URL`, or borrow one of the person's.")
        } else if !is_web_page(&url) || says(&["Cannot access", "cannot be scripted"]) {
            unscriptable(&format!("shows {}, which the browser closes to extensions", without_details(&url)))
        } else {
            error
        })
    }
}

/// Runs an operation, first injecting the probe if it is missing.
pub async fn run(
    tab: TabId,
    frame: i32,
    session: &str,
    operation: &str,
    request: &str,
) -> Result<Option<String>> {
    let document = permitted_document(tab, frame, session, operation, request).await?;
    let answer = bridge::run_probe(tab, frame, document.as_deref(), session, operation, request).await?;
    if answer.as_ref().is_none_or(|answer| !answer.is_empty()) {
        return Ok(answer);
    }
    Box::pin(inject_and_run(tab, frame, session, operation, request)).await
}

/// [`run`], for a document that has no probe yet.
pub async fn inject_and_run(
    tab: TabId,
    frame: i32,
    session: &str,
    operation: &str,
    request: &str,
) -> Result<Option<String>> {
    let document = permitted_document(tab, frame, session, operation, request).await?;
    bridge::inject_probe(tab, frame, document.as_deref()).await?;
    if let Err(refusal) = check_lease(tab, session) {
        withdraw(tab).await;
        return Err(refusal);
    }
    bridge::run_probe(tab, frame, document.as_deref(), session, operation, request).await
}

async fn permitted_document(
    tab: TabId,
    frame: i32,
    session: &str,
    operation: &str,
    request: &str,
) -> Result<Option<String>> {
    let document = Box::pin(guard::open_document(tab, frame, operation, request)).await?;
    check_lease(tab, session).map(|()| document)
}

fn check_lease(tab: TabId, session: &str) -> Result<()> {
    state::read(|state| state.registry.authorize(session, Some(tab)).map(drop))
}

pub fn page_changed() -> Error {
    Error::new(Reason::PageChanged, "the page was replaced during the command")
}

/// Has the probe undo all that it did in a tab whose lease has ended.
pub async fn withdraw(tab: TabId) {
    let frames = tabs::frames(tab).await.unwrap_or_default();
    join_all(frames.iter().map(|frame| bridge::run_probe(tab, frame.frame_id, None, "", "withdraw", "null")))
        .await;
}
