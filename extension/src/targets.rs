//! Turning a target into one element, or into an error that helps to name it better.

use std::fmt::Display;

use lendtab_core::view::{Miss, NodeId, Page};
use lendtab_protocol::{Error, Query, Reason, RefId, Result};

use crate::context::OnTab;
use crate::state;

const MATCHES_LISTED: usize = 10;

/// An element that the probe can find by its ref.
#[derive(Debug, Clone)]
pub struct Element {
    pub node: NodeId,
    pub frame: i32,
    pub reference: RefId,
    /// As `observe` writes it.
    pub description: String,
}

impl OnTab {
    /// The one element of `page` that `query` names. The page must have been captured for that query.
    pub async fn resolve(&self, page: &mut Page, query: &Query) -> Result<Element> {
        match (page.locate(query), query) {
            (Ok(node), _) => {
                self.call.target.get_or_init(|| page.label(node).into_owned());
                self.element(page, node).await
            }
            (Err(Miss::Several(nodes)), _) => Err(self.ambiguous(page, query, &nodes).await?),
            (Err(Miss::BadSelector(_)), _) => {
                Err(Error::new(Reason::InvalidSelector, format!("{query} is not valid CSS")))
            }
            (Err(Miss::None), Query::Ref(id)) => Err(self.stale(page, *id)),
            (Err(Miss::None), Query::Selector(_)) => {
                Err(Error::new(Reason::SelectorNotFound, format!("nothing matches {query}")))
            }
            (Err(Miss::None), Query::Semantic(_)) => {
                Err(Error::new(Reason::TargetNotFound, format!("nothing matches {query}")))
            }
        }
    }

    pub async fn element(&self, page: &mut Page, node: NodeId) -> Result<Element> {
        self.give_refs(page, &[node]).await?;
        let reference = page.ref_of(node).unwrap_or_default();
        Ok(Element { node, frame: page.frame_of(node), reference, description: page.describe(node) })
    }

    pub async fn ambiguous(&self, page: &mut Page, query: &impl Display, nodes: &[NodeId]) -> Result<Error> {
        let listed = &nodes[..nodes.len().min(MATCHES_LISTED)];
        self.give_refs(page, listed).await?;
        let mut lines: Vec<_> = listed.iter().map(|&node| page.describe(node)).collect();
        let matches = lines.clone();
        lines
            .extend((nodes.len() > listed.len()).then(|| format!("and {} more", nodes.len() - listed.len())));
        let message = format!("{} elements match {query}:\n{}", nodes.len(), lines.join("\n"));
        Ok(Error::new(Reason::AmbiguousTarget, message).with_data("matches", matches))
    }

    fn stale(&self, page: &Page, id: RefId) -> Error {
        let known = state::read(|state| {
            let mut tabs = state.registry.leases_of(&self.session).map(|lease| lease.tab);
            tabs.find_map(|tab| Some((tab, state.tabs.get(&tab)?.seen.labels.get(&id)?.clone())))
        });
        let missing = |message| Error::new(Reason::RefNotFound, message);
        match known {
            None => missing(format!("there is no @e{id} on this page")),
            Some((tab, label)) if tab != self.id => {
                missing(format!("@e{id} {label} is in tab {tab}, not in tab {}", self.id))
                    .with_hint(format!("Pass --tab-id {tab}, or run `bsk tab select {tab}`."))
            }
            Some((_, label)) => {
                let error = missing(format!("@e{id} {label} is no longer on the page"));
                match page.successor(&label).and_then(|node| Some((page.ref_of(node)?, page.describe(node))))
                {
                    Some((successor, description)) => error
                        .with_hint(format!(
                            "Its likely successor is {description}. If that is not it, run `bsk observe`."
                        ))
                        .with_data("successor", format!("e{successor}")),
                    None => error,
                }
            }
        }
    }
}
