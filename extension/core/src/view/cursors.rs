//! Keeps output that was cut, so that a cursor continues the very capture that it came from.

use std::collections::VecDeque;
use std::rc::Rc;

use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Reason, Result};

use super::read::paging::ReadOutput;
use super::render::options::{RenderOptions, Rendered};
use super::tree::outline::Outline;

/// Each can hold a whole page.
const MAX_KEPT: usize = 3;

/// Something that is given out a page at a time.
#[derive(Debug)]
pub enum Paged {
    Outline(Rc<Outline>, RenderOptions),
    ReadOutput(ReadOutput),
}

impl Paged {
    fn render(&self, name: &str, offset: usize, max_tokens: Option<usize>) -> Option<Rendered> {
        match self {
            Self::Outline(outline, options) => {
                let options =
                    RenderOptions { cursor_name: name.into(), offset, max_tokens, ..options.clone() };
                (offset <= outline.lines.len()).then(|| outline.render(&options))
            }
            Self::ReadOutput(reading) => reading.render(name, offset, max_tokens),
        }
    }
}

#[derive(Debug)]
struct KeptOutput {
    name: String,
    paged: Paged,
    max_tokens: usize,
}

#[derive(Debug, Default)]
pub struct Cursors {
    kept: VecDeque<KeptOutput>,
    last_stamp: u64,
}

impl Cursors {
    /// The first page; 0 tokens is no limit. Names come from the time, so a restarted worker repeats none.
    pub fn begin(&mut self, paged: Paged, max_tokens: usize, now_ms: u64) -> Rendered {
        self.last_stamp = now_ms.max(self.last_stamp + 1);
        let name = format!("{:x}", self.last_stamp & 0xff_ffff);
        let first = paged.render(&name, 0, limit(max_tokens)).unwrap_or_default();
        if first.next_cursor.is_some() {
            self.kept.truncate(MAX_KEPT - 1);
            self.kept.push_front(KeptOutput { name, paged, max_tokens });
        }
        first
    }

    /// The page that a cursor points to, as large as the first unless a size is given.
    pub fn resume(&self, cursor: &str, max_tokens: Option<usize>) -> Result<Rendered> {
        let page = cursor.trim().trim_end_matches(';').split_once('-').and_then(|(name, offset)| {
            let kept = self.kept.iter().find(|kept| kept.name == name)?;
            kept.paged.render(name, offset.parse().ok()?, limit(max_tokens.unwrap_or(kept.max_tokens)))
        });
        page.ok_or_else(|| {
            Error::new(
                Reason::InvalidArgument,
                format!("the cursor {} is not one of this tab's, or has expired", quote(cursor)),
            )
            .with_hint("Read the page again without --cursor, and follow its @more line.")
        })
    }
}

fn limit(max_tokens: usize) -> Option<usize> {
    (max_tokens > 0).then_some(max_tokens)
}
