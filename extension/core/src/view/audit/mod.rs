//! The faults of a page that can be measured, each with the element that has it.

mod contrast;
mod overflow;

use std::collections::BTreeMap;

use lendtab_protocol::commands::{AuditFinding, Audited, Fault};
use lendtab_protocol::text::shorten;
use serde::{Deserialize, Serialize};

pub use self::contrast::TextPaint;
pub use self::overflow::{Overflow, Protrusion};
use super::capture::messages::Facts;
use super::tree::page::{ControlKind, NodeId, Page};
use super::tree::role::{Role, Traits};

const MAX_URL_CHARS: usize = 200;

/// What one frame's probe is to measure.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuditRequest {
    pub frame_id: i32,
    pub capture: u32,
    /// Texts, and fields that show one.
    pub texts: Vec<u32>,
}

/// Nodes are numbered as in the capture.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Measurements {
    /// One for each of the request's texts. None if it has gone.
    pub texts: Vec<Option<TextPaint>>,
    pub overflow: Option<Overflow>,
    /// Each with the address that it chose.
    pub broken_images: Vec<(u32, String)>,
    pub unloaded_images: Vec<u32>,
}

#[derive(Debug, PartialEq)]
pub struct Finding {
    pub kind: Fault,
    pub node: NodeId,
    pub detail: String,
}

/// One audit of a page, or of a part of it.
pub struct Auditor<'a> {
    page: &'a Page,
    root: NodeId,
    /// By frame and number in its capture.
    nodes: BTreeMap<(i32, u32), NodeId>,
}

#[derive(Debug, Default)]
pub struct AuditOutcome {
    findings: Vec<Finding>,
    total: usize,
    /// Their contrast is not known.
    unjudged: Vec<NodeId>,
    unchecked: Vec<String>,
}

impl<'a> Auditor<'a> {
    pub fn new(page: &'a Page, root: Option<NodeId>) -> Self {
        let root = root.unwrap_or(NodeId::ROOT);
        let nodes = page.subtree(root).map(|id| ((page.frame_of(id), page.node(id).source), id)).collect();
        Self { page, root, nodes }
    }

    /// One for each frame that has a part in it.
    pub fn requests(&self) -> Vec<AuditRequest> {
        let page = self.page;
        let mut requests = BTreeMap::new();
        for id in page.subtree(self.root).filter(|&id| page.is_visible(id)) {
            let (frame_id, capture) = (page.frame_of(id), page.document_of(id).capture_id);
            let request =
                requests.entry(frame_id).or_insert(AuditRequest { frame_id, capture, texts: Vec::new() });
            request.texts.extend(contrast::is_judged(page, id).then(|| page.node(id).source));
        }
        requests.into_values().collect()
    }

    /// Keeps `limit` findings of each kind. `why_broken` tells what the network log knows of an address.
    pub fn judge(
        &self,
        frames: &[(AuditRequest, Measurements)],
        limit: usize,
        why_broken: &dyn Fn(&str) -> Option<String>,
    ) -> AuditOutcome {
        let page = self.page;
        let (mut images, mut overflows, mut texts, mut unloaded) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (request, measured) in frames {
            let node = |source: u32| self.nodes.get(&(request.frame_id, source)).copied();
            let shown = |source| node(source).filter(|&id| page.is_visible(id));
            for (id, url) in
                measured.broken_images.iter().filter_map(|(source, url)| Some((shown(*source)?, url)))
            {
                let why = why_broken(url).map(|why| format!(": {why}")).unwrap_or_default();
                let detail = shorten(&crate::secrets::mask(url), MAX_URL_CHARS) + &why;
                images.push(Finding { kind: Fault::BrokenImage, node: id, detail });
            }
            unloaded += measured.unloaded_images.iter().filter_map(|&source| shown(source)).count();
            overflows.extend(measured.overflow.iter().flat_map(|it| it.findings(page, &node)));
            let painted = request.texts.iter().zip(&measured.texts);
            texts.extend(painted.filter_map(|(&source, paint)| Some((node(source)?, paint.as_ref()?))));
        }
        let (pale, unjudged) = contrast::findings(page, &texts);
        let mut outcome = AuditOutcome::default();
        for findings in [images, overflows, pale, self.unnamed()] {
            outcome.total += findings.len();
            outcome.findings.extend(findings.into_iter().take(limit));
        }
        outcome.unjudged = unjudged;
        outcome
            .unchecked
            .extend((unloaded > 0).then(|| format!("{} not loaded yet", count(unloaded, "image"))));
        outcome.unchecked.extend(page.warnings());
        outcome
    }

    fn unnamed(&self) -> Vec<Finding> {
        let page = self.page;
        let lacks_name = |&id: &NodeId| {
            let (control, role) = (page.represented_control(id), page.role_of(page.represented_control(id)));
            matches!(page.node(id).control, Some(ControlKind::Widget | ControlKind::Proxy))
                && role.is(Traits::WIDGET)
                && !matches!(role, Role::Scrollbar | Role::Option)
                && page.is_visible(id)
                && !page
                    .self_and_ancestors(id)
                    .any(|it| page.is_true(it, "aria-hidden") || page.has(it, Facts::INERT))
                && page.name_if_shown(control).is_empty()
        };
        let finding = |node| Finding { kind: Fault::NoName, node, detail: String::new() };
        page.subtree(self.root).filter(lacks_name).map(finding).collect()
    }
}

impl AuditOutcome {
    /// The elements that need a ref.
    pub fn nodes(&self) -> Vec<NodeId> {
        self.findings.iter().map(|it| it.node).chain(self.unjudged.first().copied()).collect()
    }

    pub fn report(self, page: &Page) -> Audited {
        let report = |Finding { kind, node, detail }| AuditFinding {
            kind,
            reference: format!("e{}", page.ref_of(node).unwrap_or_default()),
            element: page.describe(node),
            detail,
        };
        let unjudged = self.unjudged.first().map(|&first| {
            let texts = count(self.unjudged.len(), "text");
            format!("the contrast of {texts} on a picture or an effect, such as {}", page.describe(first))
        });
        Audited {
            viewport_width: page.viewport.width,
            total: self.total,
            truncated: self.findings.len() < self.total,
            findings: self.findings.into_iter().map(report).collect(),
            unchecked: unjudged.into_iter().chain(self.unchecked).collect(),
            ..Default::default()
        }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
