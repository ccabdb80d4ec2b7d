//! Turning a target into one element, or into an error that helps to name it better.

pub mod shown;

use std::fmt::Display;

use lendtab_core::view::{LocateError, NodeId, Page};
use lendtab_protocol::policy::Input;
use lendtab_protocol::{Error, Query, Reason, RefId, Result, Semantic};

use super::capture;
use crate::state::handles::OnTab;
use crate::state::{registry, tab_state};

const MATCHES_LISTED: usize = 10;
const OTHER_ROLES_LISTED: usize = 3;

/// An element that the probe can find by its ref.
#[derive(Debug, Clone)]
pub struct Element {
    pub node: NodeId,
    pub frame: i32,
    pub reference: RefId,
    /// As `observe` writes it.
    pub description: String,
}

/// The one element of `page` that `query` names. The page must have been captured for that query.
pub async fn resolve(tab: &OnTab, page: &mut Page, query: &Query) -> Result<Element> {
    let points = matches!(tab.call().info.input, Input::Click(_) | Input::Hover);
    let found = match (page.locate(query), query) {
        (Err(LocateError::Several(nodes)), Query::Semantic(_)) if points => {
            page.only_control(&nodes).ok_or(LocateError::Several(nodes))
        }
        (found, _) => found,
    };
    match (found, query) {
        (Ok(node), _) => {
            tab.call().target.get_or_init(|| page.label(node).into_owned());
            element(tab, page, node).await
        }
        (Err(LocateError::Several(nodes)), _) => Err(ambiguous(tab, page, query, &nodes).await?),
        (Err(LocateError::BadSelector(_)), _) => {
            Err(Error::new(Reason::InvalidSelector, format!("{query} is not valid CSS")))
        }
        (Err(LocateError::None), Query::Ref(id)) => Err(stale(tab, page, *id)),
        (Err(LocateError::None), Query::Selector(_)) => {
            Err(Error::new(Reason::SelectorNotFound, format!("nothing matches {query}")))
        }
        (Err(LocateError::None), Query::Semantic(semantic)) => Err(not_found(page, query, semantic)),
    }
}

fn not_found(page: &Page, query: &Query, semantic: &Semantic) -> Error {
    let mut error = Error::new(Reason::TargetNotFound, format!("nothing matches {query}"));
    let others = page.in_other_roles(semantic);
    let others: Vec<_> = others.iter().take(OTHER_ROLES_LISTED).map(|&node| page.describe(node)).collect();
    if !others.is_empty() {
        let hint =
            format!("With another role there is {}. If you mean that, use its ref.", others.join(", and "));
        error = error.with_hint(hint).with_data("candidates", others);
    }
    let Some(lists) = page.unsearched() else { return error };
    let hint =
        format!("{} Note that {lists}: `bsk find TEXT --scroll` looks through the rest.", error.hint());
    error.with_hint(hint)
}

/// Takes an element as the one to act on. A ref must still be the control that the agent saw.
pub fn accept(tab: &OnTab, page: &Page, query: &Query, element: &Element) -> Result<()> {
    if let Query::Ref(_) = query {
        check_unchanged(tab, page, element.reference)?;
    }
    tab.update(|tab| tab.shown.seen.choose(element.reference));
    Ok(())
}

/// `page` must be the tab's last capture.
pub fn check_unchanged(tab: &OnTab, page: &Page, reference: RefId) -> Result<()> {
    tab.read(|tab| tab.shown.seen.check(page, reference))?
}

pub async fn element(tab: &OnTab, page: &mut Page, node: NodeId) -> Result<Element> {
    capture::give_refs(tab, page, &[node]).await?;
    let reference = page.ref_of(node).unwrap_or_default();
    Ok(Element { node, frame: page.frame_of(node), reference, description: page.describe(node) })
}

pub async fn ambiguous(
    tab: &OnTab,
    page: &mut Page,
    query: &impl Display,
    nodes: &[NodeId],
) -> Result<Error> {
    let listed = &nodes[..nodes.len().min(MATCHES_LISTED)];
    capture::give_refs(tab, page, listed).await?;
    let mut lines: Vec<_> = listed.iter().map(|&node| page.describe(node)).collect();
    let matches = lines.clone();
    lines.extend((nodes.len() > listed.len()).then(|| format!("and {} more", nodes.len() - listed.len())));
    let message = format!("{} elements match {query}:\n{}", nodes.len(), lines.join("\n"));
    Ok(Error::new(Reason::AmbiguousTarget, message).with_data("matches", matches))
}

fn stale(tab: &OnTab, page: &Page, id: RefId) -> Error {
    let known =
        registry::tabs_of(tab.session()).into_iter().find_map(|it| Some((it, tab_state::label(it, id)?)));
    let missing = |message| Error::new(Reason::RefNotFound, message);
    match known {
        None => missing(format!("there is no @e{id} on this page")),
        Some((other, label)) if other != tab.id() => {
            missing(format!("@e{id} {label} is in tab {other}, not in tab {}", tab.id()))
                .with_hint(format!("Pass --tab-id {other}, or run `bsk tab select {other}`."))
        }
        Some((_, label)) => {
            let error = missing(format!("@e{id} {label} is no longer on the page"));
            match page.successor(&label).and_then(|node| Some((page.ref_of(node)?, page.describe(node)))) {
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
