use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::commands::{PageSpeed, ReadTimings};
use lendtab_protocol::{Handle, Result};

use crate::page::{capture, probe};
use crate::state::handles::OnTab;

impl Handle<ReadTimings> for OnTab {
    async fn handle(&self, _: ReadTimings) -> Result<PageSpeed> {
        capture::await_document(self).await?;
        let mut entries = probe::call(self, TOP_FRAME, operations::PAGE_TIMINGS, &()).await?;
        entries.timings.tab_id = self.id();
        if entries.loaded_hidden() {
            self.call().note("for paint times, load it in view: `bsk reload --foreground \"REASON\"`");
        }
        Ok(entries.speed())
    }
}
