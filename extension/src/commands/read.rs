use lendtab_core::view::RenderOptions;
use lendtab_protocol::commands::{GetHtml, Html, Observe, PageText, Snapshot};
use lendtab_protocol::{Handle, Result};
use serde::Deserialize;
use serde_json::json;

use crate::context::OnTab;
use crate::probe::TOP_FRAME;

const OBSERVE_TOKENS: usize = 6000;

impl Handle<Observe> for OnTab {
    async fn handle(&self, Observe { max_tokens, max_depth, .. }: Observe) -> Result<PageText> {
        self.handle(Snapshot { max_tokens: max_tokens.or(Some(OBSERVE_TOKENS)), max_depth }).await
    }
}

impl Handle<Snapshot> for OnTab {
    async fn handle(&self, Snapshot { max_tokens, max_depth }: Snapshot) -> Result<PageText> {
        let options = RenderOptions {
            max_tokens: max_tokens.filter(|&limit| limit > 0),
            max_depth,
            ..Default::default()
        };
        let shown = self.look(None).await?.outline().render(&options);
        Ok(PageText {
            tab_id: self.id,
            text: shown.text,
            ref_count: shown.ref_count,
            truncated: shown.truncated,
            ..Default::default()
        })
    }
}

impl Handle<GetHtml> for OnTab {
    async fn handle(&self, request: GetHtml) -> Result<Html> {
        #[derive(Deserialize)]
        struct Cut {
            html: String,
            truncated: bool,
            byte_size: usize,
        }
        let element = match request.target.optional()? {
            Some(query) => Some(self.resolve(&mut self.look(Some(&query)).await?, &query).await?),
            None => self.await_document().await.map(|()| None)?,
        };
        let (frame, target) =
            element.map_or((TOP_FRAME, None), |element| (element.frame, Some(element.reference)));
        let Cut { html, truncated, byte_size } = self
            .probe(frame, "outerHtml", json!({ "target": target, "max_bytes": request.max_bytes }))
            .await?;
        Ok(Html { tab_id: self.id, html, truncated, byte_size, path: None })
    }
}
