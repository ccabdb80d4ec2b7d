//! The text of a PDF, on its way from the reader to the extension.
//!
//! The reader is `bsk` in a process of its own. The host gives it the file in base64, and it answers with one
//! [`Progress`] to a line, so that the pages before a fatal one are not lost.

use serde::{Deserialize, Serialize};

/// The argument that starts `bsk` as the reader.
pub const READER_ARGUMENT: &str = "--pdf-reader";
pub const CONTENT_TYPE: &str = "application/pdf";

/// In base64 it must fit one message.
pub const MAX_FILE_BYTES: usize = 32 << 20;
pub const MAX_MEMORY_BYTES: usize = 512 << 20;
pub const MAX_SECONDS: u64 = 10;
pub const MAX_TEXT_BYTES: usize = 4_000_000;
pub const MAX_PAGES: usize = 10_000;

/// Between the cells of a row. A file's own control characters never reach the text.
pub const CELL_GAP: char = '\t';
/// Around text that a person cannot see, within one line.
pub const UNSEEN_START: char = '\u{2}';
pub const UNSEEN_END: char = '\u{3}';

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PdfText {
    pub summary: Summary,
    /// From the first on.
    pub pages: Vec<PdfPage>,
    /// Why there are no more of them.
    pub failure: Option<Failure>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub title: String,
    pub page_count: usize,
    /// Its end is missing, or pages that it says it has.
    pub is_incomplete: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PdfPage {
    pub text: String,
    pub kind: PageKind,
    /// Part of its content, or a font, could not be decoded.
    pub is_damaged: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PageKind {
    /// Or blank.
    #[default]
    Text,
    /// A scan or a drawing, with no more text than a stamp or a page number has.
    Picture,
    /// A scan with an invisible layer of text, as OCR leaves.
    Recognised,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    Encrypted,
    Damaged,
    TimeLimit,
    MemoryLimit,
    TextLimit,
    /// The reader crashed, or could not be started.
    ReaderFailed,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Opened(Summary),
    Page(PdfPage),
    Ended(Option<Failure>),
}
