use lendtab_core::inspection::styles::StyleRequest;
use lendtab_core::tab::operations;
use lendtab_core::view::CaptureRequest;
use lendtab_protocol::commands::{InspectElement, InspectedElement};
use lendtab_protocol::{Handle, Query, Result};

use crate::access::frames::page_changed;
use crate::page::targets::{self, Element};
use crate::page::{capture, probe, sources};
use crate::state::handles::OnTab;

/// As much of an address as a capture keeps.
const MAX_URL_CHARS: usize = 2000;

impl Handle<InspectElement> for OnTab {
    async fn handle(&self, request: InspectElement) -> Result<InspectedElement> {
        let query = request.target.required()?;
        let wanted = StyleRequest { usual: request.styles, named: &request.style };
        let properties = wanted.properties()?;
        let mut page = match query {
            Query::Semantic(_) => {
                capture::page_with(self, &CaptureRequest { hidden: true, ..Default::default() }).await?
            }
            _ => capture::page(self, Some(&query)).await?,
        };
        let Element { node, frame, reference, .. } = targets::resolve(self, &mut page, &query).await?;
        let element = page.inspect(node, self.id());
        if element.text.ends_with('…') && page.text(node).trim_end().len() > element.text.len() {
            self.call().note("its text was cut: `bsk read` on the same target gives all of it");
        }
        if element.href.as_ref().is_some_and(|href| href.len() >= MAX_URL_CHARS) {
            self.call().note("its href may have been cut: `bsk get-html` on the same target gives all of it");
        }
        let mut inspected = InspectedElement { element, ..Default::default() };
        if !properties.is_empty() {
            let computed =
                probe::call(self, frame, operations::COMPUTED_STYLES, &(reference, properties)).await?;
            inspected.styles = Some(wanted.choose(computed.ok_or_else(page_changed)?)?);
        }
        if request.source {
            inspected.source = Some(Box::pin(sources::component_of(self, frame, reference)).await?);
        }
        Ok(inspected)
    }
}
