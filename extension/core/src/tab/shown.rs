//! What a session has been shown of a tab.

use std::collections::BTreeMap;
use std::rc::Rc;

use lendtab_protocol::RefId;
use lendtab_protocol::wire::pdf::{Failure, PdfText};

use super::seen::Seen;
use crate::view::{Cursors, Label, NodeId, Outline, Page, Sightings};

const MAX_LABELS: usize = 20_000;
/// A page with fewer nodes is captured in a small fraction of a second.
const LIGHT_NODES: usize = 10_000;
const MAX_PDFS: usize = 4;

#[derive(Default)]
pub struct Shown {
    /// What each ref stood for, to find its successor when it goes stale.
    labels: BTreeMap<RefId, Label>,
    pub seen: Seen,
    /// The last whole page that it observed.
    pub last: Option<Rc<Outline>>,
    pub cursors: Cursors,
    pub sightings: Sightings,
    /// The last capture found only the top frame, and no document has arrived since.
    pub frameless: bool,
    /// The last capture found few nodes, and no document has arrived since.
    pub light: bool,
    /// The text of the last PDFs read, by the document that shows each, so that none is fetched twice.
    pdfs: Vec<(String, Rc<PdfText>)>,
}

impl Shown {
    pub fn label(&self, reference: RefId) -> Option<Label> {
        self.labels.get(&reference).cloned()
    }

    pub fn pdf(&self, document: &str) -> Option<Rc<PdfText>> {
        self.pdfs.iter().find(|(it, _)| it == document).map(|(_, text)| text.clone())
    }

    pub fn keep_pdf(&mut self, document: String, text: Rc<PdfText>) {
        // Another try may get further.
        if !matches!(text.failure, Some(Failure::TimeLimit | Failure::ReaderFailed)) {
            self.pdfs.truncate(MAX_PDFS - 1);
            self.pdfs.insert(0, (document, text));
        }
    }

    /// What this takes from the page holds for each that [`Kept`](crate::view::Kept) makes of it.
    pub fn note(&mut self, page: &Page) {
        page.reads.noting(|| self.note_controls(page));
    }

    fn note_controls(&mut self, page: &Page) {
        for (reference, label) in page.labels().take(MAX_LABELS) {
            if self.labels.get(&reference) != Some(&label) {
                self.labels.insert(reference, label.into_owned());
            }
        }
        while self.labels.len() > MAX_LABELS {
            self.labels.pop_first();
        }
        self.light = page.nodes().nth(LIGHT_NODES).is_none();
        self.seen.note(page);
    }

    /// Adds elements that were given their refs after the capture.
    pub fn add(&mut self, page: &Page, nodes: &[NodeId]) {
        let labelled = |&id| Some((page.ref_of(id)?, page.label(id).into_owned()));
        self.labels.extend(nodes.iter().filter_map(labelled));
        self.seen.add(page, nodes.iter().copied());
    }

    /// Takes a text that goes to the agent. A ref is shown where the text introduces it as it now is, which
    /// neither the rest of an older capture nor a page's own words do.
    pub fn note_output(&mut self, text: &str) {
        for (at, _) in text.match_indices("@e") {
            let said = text[at + 2..].trim_start_matches(|c: char| c.is_ascii_digit());
            let Ok(reference) = text[at + 2..text.len() - said.len()].parse() else { continue };
            let Some((label, said)) = self.labels.get(&reference).zip(said.strip_prefix(' ')) else {
                continue;
            };
            let is_introduced = match self.seen.is_control(reference) {
                Some(true) if label.role != "generic" => label.is_printed(&text[..at], said),
                _ => said.starts_with(label.role) || said.starts_with("text "),
            };
            if is_introduced {
                self.seen.show(reference);
            }
        }
    }
}
