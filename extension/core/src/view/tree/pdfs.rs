//! The frames that show a PDF. The browser's viewer fills their documents, so those stay out of the tree.

use lendtab_protocol::wire::pdf::CONTENT_TYPE;

use super::page::{NodeId, Page};
use crate::files::pdf::ClosedViewer;
use crate::view::capture::messages::{Capture, Frame};

#[derive(Debug, Clone)]
pub struct PdfFrame {
    pub frame_id: i32,
    pub url: String,
}

/// What its probe would have said.
impl From<ClosedViewer> for Capture {
    fn from(ClosedViewer { url, index, size }: ClosedViewer) -> Self {
        let content_type = CONTENT_TYPE.into();
        Self { url, content_type, index_in_parent: index, viewport: size, ..Default::default() }
    }
}

impl Capture {
    pub fn is_pdf(&self) -> bool {
        self.content_type == CONTENT_TYPE
    }

    /// Whether it holds a frame at a `blob:` URL, which the browser does not list.
    pub fn has_blob_frame(&self) -> bool {
        let string = |index: u32| self.strings.get(index);
        let tag = |node: u32| self.nodes.get(node as usize * 3 + 1).map_or("", |&it| string(it as u32));
        let is_holder = |node| matches!(tag(node), "iframe" | "frame" | "embed" | "object");
        self.strings.joined().contains("blob:")
            && self
                .attributes
                .chunks_exact(3)
                .any(|row| string(row[2]).starts_with("blob:") && is_holder(row[0]))
    }
}

impl PdfFrame {
    pub(super) fn of(frame: &Frame) -> Option<Self> {
        frame.capture.as_ref()?.is_pdf().then(|| Self { frame_id: frame.frame_id, url: frame.url.clone() })
    }
}

impl Page {
    /// The elements that show a PDF, within `root` if there is one.
    pub fn pdfs(&self, root: Option<NodeId>) -> Vec<(NodeId, PdfFrame)> {
        let is_wanted = |id| self.shows_pdf(id) && root.is_none_or(|root| self.contains(root, id));
        self.pdfs.iter().filter(|&(&id, _)| is_wanted(id)).map(|(&id, pdf)| (id, pdf.clone())).collect()
    }

    pub(crate) fn shows_pdf(&self, id: NodeId) -> bool {
        self.pdfs.contains_key(&id)
            && self.is_visible(id)
            && self.node(id).rect.width.min(self.node(id).rect.height) > 1
    }

    /// An `embed` tells of no window, so it takes one of the frames that are left: by address, or after a redirect
    /// by size.
    pub(super) fn pair_embeds(&mut self, nodes: impl Iterator<Item = NodeId>, frames: &[Frame]) {
        let sized = |frame: &Frame| Some((PdfFrame::of(frame)?, frame.capture.as_ref()?.viewport));
        let mut frames: Vec<_> = frames.iter().filter_map(sized).collect();
        if frames.is_empty() {
            return;
        }
        let embeds: Vec<_> =
            nodes.filter(|&id| !self.is_text(id) && self.tag(id) == "embed" && self.is_visible(id)).collect();
        let bare = |url: &str| url.split('#').next().unwrap_or_default().to_owned();
        type Test<'a> = &'a dyn Fn(&Page, NodeId, &(PdfFrame, [i32; 2])) -> bool;
        let tests: [Test; 3] = [
            &|page, id, (pdf, _)| page.attribute(id, "src").is_some_and(|it| bare(it) == bare(&pdf.url)),
            &|page, id, (_, size)| *size == [page.node(id).rect.width, page.node(id).rect.height],
            // A border changes the size, and a frame that has not been drawn has none.
            &|page, id, _| {
                ["type", "src"].iter().any(|it| page.attribute(id, it).is_some_and(|it| it.contains("pdf")))
            },
        ];
        for test in tests {
            for &id in &embeds {
                let found =
                    frames.iter().position(|frame| !self.pdfs.contains_key(&id) && test(self, id, frame));
                self.pdfs.extend(found.map(|index| (id, frames.remove(index).0)));
            }
        }
    }
}
