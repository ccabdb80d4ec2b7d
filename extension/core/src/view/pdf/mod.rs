//! A PDF's text as `read` and `find` give it.

mod search;
#[cfg(test)]
mod tests;
mod trouble;

use std::fmt::Write;
use std::ops::RangeInclusive;

use lendtab_protocol::text::{printable, quote, shorten};
use lendtab_protocol::wire::pdf::{CELL_GAP, PageKind, PdfText, UNSEEN_END, UNSEEN_START};
use lendtab_protocol::{Error, Reason, RefId, Result};

use super::read::paging::{ReadOutput, escape_directive};
use super::text::tidy::excerpt;
use super::text::unseen::{marked, without_invisibles};
use crate::secrets::{Masker, Run, numbers_in};

/// As many as a year or a price has.
const CARD_GROUP_DIGITS: usize = 4;

/// A PDF with its secrets masked, so that no cut or search can show any part of one.
#[derive(Debug)]
pub struct Pdf {
    text: PdfText,
    url: String,
    /// The pages that were asked for, from 1.
    wanted: RangeInclusive<usize>,
    /// The element that shows it, unless the tab does.
    pub holder: Option<RefId>,
    /// What may be wrong with it that its text does not tell.
    pub doubts: Vec<String>,
}

/// The codes and card numbers in a PDF that are long enough to be known again elsewhere.
pub fn secret_numbers(text: &PdfText) -> Vec<String> {
    let cells = text.pages.iter().flat_map(|page| page.text.split(['\n', CELL_GAP]));
    let runs: Vec<_> = cells.map(|text| Run { text, starts_line: true }).collect();
    let found = numbers_in(&runs).into_iter().filter(|(_, span)| span.len() > CARD_GROUP_DIGITS);
    found.map(|(run, span)| runs[run].text[span].to_owned()).collect()
}

/// `3`, `3-5` or `3-`.
pub fn parse_pages(typed: &str) -> Result<RangeInclusive<usize>> {
    let (first, last) = typed.split_once('-').unwrap_or((typed, typed));
    let last = if last.trim().is_empty() { Some(usize::MAX) } else { last.trim().parse().ok() };
    match first.trim().parse().ok().zip(last) {
        Some((first @ 1.., last)) if first <= last => Ok(first..=last),
        _ => Err(Error::new(
            Reason::InvalidArgument,
            format!("{} is no range of pages", quote(&shorten(typed, 40))),
        )
        .with_hint("Write it as 3, 3-5 or 3-.")),
    }
}

impl Pdf {
    /// Fails if there is no text to give.
    pub fn new(text: &PdfText, url: &str, masker: &Masker) -> Result<Self> {
        trouble::check(text)?;
        let mut text = text.clone();
        text.summary.title = masker.text(&without_invisibles(&text.summary.title)).into_owned();
        for page in &mut text.pages {
            page.text = masker.printed_text(&without_invisibles(&page.text));
        }
        let url = if url.starts_with("data:") { "data:".into() } else { masker.text(url).into_owned() };
        Ok(Self { text, url, wanted: 1..=usize::MAX, holder: None, doubts: Vec::new() })
    }

    pub fn keep_pages(&mut self, wanted: RangeInclusive<usize>) -> Result<()> {
        let count = self.text.summary.page_count;
        if *wanted.start() > count {
            return Err(Error::new(Reason::InvalidArgument, format!("the PDF ends with page {count}")));
        }
        self.wanted = wanted;
        Ok(())
    }

    /// What is missing from its text, or doubtful.
    pub fn warnings(&self) -> Vec<String> {
        let lead = self.holder.map(|holder| format!("in the PDF e{holder}, ")).unwrap_or_default();
        let all = trouble::gaps(&self.text)
            .into_iter()
            .chain(trouble::doubts(&self.text))
            .chain(self.doubts.clone());
        all.map(|warning| format!("{lead}{warning}")).collect()
    }

    pub fn is_partial(&self) -> bool {
        !trouble::gaps(&self.text).is_empty()
    }

    /// Its pages, each after its mark.
    fn body(&self) -> String {
        let count = self.text.summary.page_count;
        let mut body = String::new();
        for (number, page) in (1..).zip(&self.text.pages).filter(|(number, _)| self.wanted.contains(number)) {
            let note = match page.kind {
                _ if page.is_damaged => " [damaged]",
                PageKind::Picture => " [picture]",
                PageKind::Recognised => " [unseen text of a scan]",
                PageKind::Text if page.text.is_empty() => " [blank]",
                PageKind::Text => "",
            };
            _ = writeln!(body, "@pdf page {number} of {count}{note}");
            page.text.lines().for_each(|line| _ = writeln!(body, "{}", escape_directive(&shown(line))));
        }
        body.truncate(body.trim_end().len());
        body
    }

    pub fn reading(&self) -> ReadOutput {
        let mut reading = ReadOutput::titled(&self.text.summary.title, &self.url);
        self.warnings().iter().for_each(|warning| reading.warn(warning));
        reading.append(&self.body(), self.is_partial());
        reading
    }

    /// Puts it after the text of the page that shows it.
    pub fn append_to(&self, reading: &mut ReadOutput) {
        self.warnings().iter().for_each(|warning| reading.warn(warning));
        let (title, url) = (quote(&excerpt(&self.text.summary.title, 200)), quote(&shorten(&self.url, 200)));
        let text = format!("@pdf e{} {title} {url}\n{}", self.holder.unwrap_or_default(), self.body());
        reading.append(&text, self.is_partial());
    }
}

/// Part of a line, with the marks for cells and for unseen text.
fn shown(line: &str) -> String {
    let mut out = String::with_capacity(line.len());
    for (index, part) in line.split(UNSEEN_START).enumerate() {
        let (unseen, seen) =
            part.split_once(UNSEEN_END).unwrap_or(if index > 0 { (part, "") } else { ("", part) });
        out.extend([&marked(unseen), seen]);
    }
    printable(out.replace(UNSEEN_END, "").replace(CELL_GAP, " | ").trim())
}
