//! Waiting for the host to read a PDF.

use std::cell::Cell;
use std::collections::BTreeMap;

use lendtab_protocol::wire::pdf::PdfText;
use lendtab_protocol::{Error, Reason, Result};

use crate::browser::pdfs::PdfRequest;
use crate::runtime::clock::{self, within};
use crate::runtime::watch::watched;
use crate::state::handles::OnTab;

/// Of the command's time, so that it can still say what went wrong.
const RESERVE_MS: u64 = 300;

watched! {
    /// Each reading that is waited for, with the host's answer once it has come.
    static READINGS: BTreeMap<u64, Option<PdfText>>;
}

thread_local! {
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
}

pub fn on_read(id: u64, text: PdfText) {
    READINGS.update(|all| all.get_mut(&id).map(|slot| *slot = Some(text)));
}

pub struct Reading {
    id: u64,
    deadline_ms: u64,
}

impl Reading {
    pub fn new(tab: &OnTab) -> Self {
        // From the time, so that a restarted worker takes no answer that was meant for the last.
        let id = clock::now().max(LAST_ID.get() + 1);
        LAST_ID.set(id);
        READINGS.update(|all| all.insert(id, None));
        Self { id, deadline_ms: tab.call().deadline_ms.saturating_sub(RESERVE_MS) }
    }

    fn time_left_ms(&self) -> u64 {
        self.deadline_ms.saturating_sub(clock::now())
    }

    pub fn request<'a>(&self, url: &'a str) -> PdfRequest<'a> {
        PdfRequest { id: self.id, url, timeout_ms: self.time_left_ms() }
    }

    /// Once a request has sent the file.
    pub async fn text(self) -> Result<PdfText> {
        let answered = READINGS.until(|all| all.get(&self.id)?.as_ref().map(drop));
        within(self.time_left_ms(), answered).await;
        READINGS.update(|all| all.remove(&self.id)).flatten().ok_or_else(|| {
            Error::new(Reason::DeadlineExceeded, "the PDF was not read in time")
                .with_hint("Allow longer with --timeout.")
        })
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        READINGS.update(|all| all.remove(&self.id));
    }
}
