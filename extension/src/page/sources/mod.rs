//! Where a page's code and elements are written.

pub mod console;
mod maps;

use lendtab_core::inspection::components::Lineage;
use lendtab_core::tab::operations;
use lendtab_protocol::commands::ComponentSource;
use lendtab_protocol::{RefId, Result};

use super::probe;
use crate::access::frames::page_changed;
use crate::state::handles::OnTab;

/// The component that an element belongs to, in a development build.
pub async fn component_of(tab: &OnTab, frame: i32, reference: RefId) -> Result<ComponentSource> {
    let json = probe::call(tab, frame, operations::LINEAGE_OF, &reference).await?.ok_or_else(page_changed)?;
    let lineage: Lineage = serde_json::from_str(&json).unwrap_or_default();
    // The line must be right for the file as it is now, so no map from before will do.
    let maps = maps::fetch(tab.id(), lineage.served_scripts()).await;
    let source = lineage.source(&maps, &tab.url()?)?;
    if source.line.is_none() {
        maps.problems()
            .take(1)
            .for_each(|problem| tab.call().note(format!("no line is given, as {problem}")));
    }
    Ok(source)
}
