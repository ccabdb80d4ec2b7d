use futures_util::future::try_join_all;
use lendtab_core::inspection::images::why_no_image;
use lendtab_core::tab::operations;
use lendtab_core::view::audit::Auditor;
use lendtab_protocol::commands::{Audit, Audited};
use lendtab_protocol::{Handle, Result};

use crate::access::frames::page_changed;
use crate::commands::read::observe::capture_part;
use crate::page::{capture, probe};
use crate::state::handles::OnTab;

const LISTED_OF_A_KIND: usize = 10;

impl Handle<Audit> for OnTab {
    async fn handle(&self, request: Audit) -> Result<Audited> {
        let limit =
            if request.limit == Some(0) { usize::MAX } else { request.limit.unwrap_or(LISTED_OF_A_KIND) };
        let (mut page, root) = capture_part(self, request.target.optional()?.as_ref()).await?;
        let auditor = Auditor::new(&page, root);
        let frames = try_join_all(auditor.requests().into_iter().map(async |request| {
            let measured =
                probe::call(self, request.frame_id, operations::MEASURE_FOR_AUDIT, &request).await?;
            measured.map(|measured| (request, measured)).ok_or_else(page_changed)
        }))
        .await?;
        let outcome = self.read(|tab| auditor.judge(&frames, limit, &|url| why_no_image(&tab.logs, url)))?;
        capture::give_refs(self, &mut page, &outcome.nodes()).await?;
        Ok(Audited { tab_id: self.id(), ..outcome.report(&page) })
    }
}
