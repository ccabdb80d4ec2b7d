//! What makes a page wider than its viewport.

use std::collections::BTreeSet;

use lendtab_protocol::commands::Fault;
use serde::Deserialize;

use super::Finding;
use crate::view::tree::page::{NodeId, Page};

/// In characters.
const LONG_WORD: usize = 20;

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Overflow {
    pub viewport_width: f64,
    pub page_width: f64,
    /// The page cuts the rest off, where it would otherwise scroll.
    pub is_cut_off: bool,
    pub protrusions: Vec<Protrusion>,
}

/// A box or a text that ends beyond the viewport, with no box round it that scrolls or clips.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Protrusion {
    pub node: u32,
    /// From the side on which lines begin.
    pub start: f64,
    pub end: f64,
    /// The declaration that gives it its width or its place, if one does. For a text, its `white-space`.
    pub rule: Option<String>,
}

impl Overflow {
    pub(super) fn findings(&self, page: &Page, node: &dyn Fn(u32) -> Option<NodeId>) -> Vec<Finding> {
        // A drawer that waits beyond the edge of a page that does not scroll is meant to be there.
        let matters = |it: &&Protrusion| !self.is_cut_off || it.start < self.viewport_width - 1.0;
        let mut all: Vec<_> =
            self.protrusions.iter().filter(matters).filter_map(|it| Some((node(it.node)?, it))).collect();
        all.sort_by_key(|&(id, _)| id);
        let whole = if all.first().is_some_and(|&(id, _)| page.node(id).document > 0) {
            "its frame's page"
        } else {
            "the page"
        };
        let effect = if self.is_cut_off { "is cut off at" } else { "scrolls sideways at" };
        let summary =
            format!("{whole} is {:.0}px wide, and {effect} {:.0}px", self.page_width, self.viewport_width);
        let mut causes: Vec<_> =
            outermost(page, &all).into_iter().map(|inside| self.cause(page, inside)).collect();
        causes.sort_by(|(_, a), (_, b)| b.end.total_cmp(&a.end));
        // Of the lines of one text, or the items of one row, the one that reaches furthest will do.
        let mut told = BTreeSet::new();
        causes.retain(|(id, it)| told.insert((page.parent(*id), &it.rule)));
        let mut findings: Vec<_> = causes.into_iter().map(|(id, it)| it.finding(page, id)).collect();
        if let Some(first) = findings.first_mut() {
            first.detail += &format!("; {summary}");
        }
        if self.protrusions.is_empty() && !self.is_cut_off {
            let detail =
                format!("{summary}, but no element reaches that far: look at ::before, ::after and margins");
            findings.extend(node(0).map(|node| Finding { kind: Fault::Overflow, node, detail }));
        }
        findings
    }

    /// A box without a width of its own has been pushed open by whatever in it cannot shrink.
    fn cause<'a>(&self, page: &Page, inside: &[(NodeId, &'a Protrusion)]) -> (NodeId, &'a Protrusion) {
        let (outer, bounds) = inside[0];
        let room = self.viewport_width - bounds.start.max(0.0);
        let pushes = |&&(id, it): &&(NodeId, &Protrusion)| {
            let is_rigid = it.rule.is_some() || has_long_word(page, id);
            is_rigid && (id == outer || (room > 0.0 && it.end - it.start > room * 0.9))
        };
        *inside.iter().find(pushes).unwrap_or(&inside[0])
    }
}

impl Protrusion {
    fn finding(&self, page: &Page, id: NodeId) -> Finding {
        let holder = page.parent(id).filter(|_| page.is_text(id));
        let why = self.rule.as_deref().or(has_long_word(page, id).then_some("a word too long to wrap"));
        let detail = format!(
            "{} is {:.0}px wide{}, and ends at {:.0}px",
            if holder.is_some() { "its text" } else { "it" },
            self.end - self.start,
            why.map(|why| format!(" ({why})")).unwrap_or_default(),
            self.end,
        );
        Finding { kind: Fault::Overflow, node: holder.unwrap_or(id), detail }
    }
}

fn has_long_word(page: &Page, id: NodeId) -> bool {
    page.is_text(id) && page.string(id).split_whitespace().any(|word| word.chars().count() >= LONG_WORD)
}

/// Each box that is in no other of them, followed by those in it.
fn outermost<'a, T>(page: &Page, mut rest: &'a [(NodeId, T)]) -> Vec<&'a [(NodeId, T)]> {
    let mut groups = Vec::new();
    while let Some(&(outer, _)) = rest.first() {
        let count = rest.iter().take_while(|(id, _)| page.contains(outer, *id)).count();
        groups.extend(rest.split_off(..count));
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::Facts;
    use crate::view::tests::CaptureBuilder;

    #[test]
    fn the_cause_is_what_cannot_shrink_and_not_the_boxes_that_it_pushes_open() {
        let mut builder = CaptureBuilder::new();
        let column = builder.add(0, "main", Facts::BLOCK, &[]);
        let filler = builder.block(column, "p", "Sown in spring");
        let table = builder.block(column, "table", "Kale");
        let drawer = builder.block(0, "aside", "Menu");
        let page = builder.page();
        let protrusion = |node: i32, start, end, rule: Option<&str>| Protrusion {
            node: node as u32,
            start,
            end,
            rule: rule.map(Into::into),
        };
        let protrusions = vec![
            protrusion(column, 0.0, 616.0, None),
            protrusion(filler, 8.0, 608.0, None),
            protrusion(table, 8.0, 608.0, Some("width: 600px")),
            protrusion(drawer, 375.0, 700.0, Some("left: 100%")),
        ];
        let mut overflow =
            Overflow { viewport_width: 375.0, page_width: 700.0, is_cut_off: false, protrusions };
        let tags = |overflow: &Overflow| {
            let findings = overflow.findings(&page, &|source| Some(NodeId(source)));
            findings.iter().map(|it| page.tag(it.node)).collect::<Vec<_>>()
        };
        assert_eq!(tags(&overflow), ["aside", "table"]);
        overflow.is_cut_off = true;
        assert_eq!(tags(&overflow), ["table"]);
    }
}
