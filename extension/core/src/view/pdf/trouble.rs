//! Saying why a PDF's text is missing, in whole or in part.

use lendtab_protocol::wire::pdf::{
    Failure, MAX_MEMORY_BYTES, MAX_PAGES, MAX_SECONDS, MAX_TEXT_BYTES, PageKind, PdfPage, PdfText,
};
use lendtab_protocol::{Error, Reason, Result};

const MAX_RANGES_NAMED: usize = 12;

fn explain(failure: Failure) -> String {
    match failure {
        Failure::Encrypted => "it is encrypted, and needs a password".into(),
        Failure::Damaged => "it is damaged or cut short".into(),
        Failure::TimeLimit => format!("reading it takes over the limit of {MAX_SECONDS}s"),
        Failure::MemoryLimit => {
            format!("reading it takes over the limit of {} MiB of memory", MAX_MEMORY_BYTES >> 20)
        }
        Failure::TextLimit => {
            format!("it is over the limit of {MAX_PAGES} pages or {MAX_TEXT_BYTES} bytes of text")
        }
        Failure::ReaderFailed => "the reader failed on it".into(),
    }
}

/// Fails for a PDF that gave no text, unless its pages are simply blank.
pub fn check(text: &PdfText) -> Result<()> {
    let any = |test: fn(&PdfPage) -> bool| text.pages.iter().any(test);
    if any(|page| page.text.contains(char::is_alphanumeric)) {
        return Ok(());
    }
    let unreadable = |why: &str| Error::new(Reason::PdfUnreadable, format!("the PDF cannot be read: {why}"));
    let is_damaged = text.summary.is_incomplete || any(|page| page.is_damaged);
    Err(match text.failure.or(is_damaged.then_some(Failure::Damaged)) {
        Some(failure @ Failure::Encrypted) => unreadable(&explain(failure))
            .with_hint("Lendtab takes no password for a PDF. Ask the person for what you need from it.")
            .with_data("cause", failure),
        Some(failure) => unreadable(&explain(failure)).with_data("cause", failure),
        None if any(has_unknown_letters) => {
            unreadable("its fonts do not say which letters they draw").with_data("cause", "no_text")
        }
        None if any(|page| page.kind == PageKind::Picture) => unreadable(
            "its pages are scanned or drawn, and have no text",
        )
        .with_hint(
            "Lendtab does no OCR. Save it with `bsk download --url URL --out FILE` and look at the file.",
        )
        .with_data("cause", "scanned"),
        None if text.pages.is_empty() => unreadable("it has no pages").with_data("cause", "no_text"),
        None => return Ok(()),
    })
}

fn has_unknown_letters(page: &PdfPage) -> bool {
    let unknown = page.text.matches(char::REPLACEMENT_CHARACTER).count();
    // A few are the signs of a formula or a list.
    unknown * 10 > page.text.chars().count()
}

/// What the text lacks.
pub fn gaps(text: &PdfText) -> Vec<String> {
    let unread = text.failure.map(|failure| {
        format!(
            "partial: only {} of {} pages were read, as {}",
            text.pages.len(),
            text.summary.page_count,
            explain(failure)
        )
    });
    let cut = "partial: the file is cut short or damaged, so pages or text may be missing";
    let on_pages = [
        on_pages(text, |page| page.is_damaged, "damaged, so text may be missing"),
        on_pages(
            text,
            |page| page.kind == PageKind::Picture,
            "scanned or a picture, whose words are not read",
        ),
        on_pages(text, has_unknown_letters, "letters that the font does not name read \u{fffd}"),
    ];
    [unread, text.summary.is_incomplete.then(|| cut.into())].into_iter().chain(on_pages).flatten().collect()
}

pub fn doubts(text: &PdfText) -> Option<String> {
    on_pages(
        text,
        |page| page.kind == PageKind::Recognised,
        "scanned, with unseen text that may differ from the picture",
    )
}

fn on_pages(text: &PdfText, test: fn(&PdfPage) -> bool, what: &str) -> Option<String> {
    let numbers: Vec<usize> =
        (1..).zip(&text.pages).filter(|(_, page)| test(page)).map(|(number, _)| number).collect();
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let mut ranges: Vec<_> = numbers.chunk_by(|one, next| one + 1 == *next).map(range).collect();
    if ranges.len() > MAX_RANGES_NAMED {
        ranges.truncate(MAX_RANGES_NAMED);
        ranges.push(format!("… ({} in all)", numbers.len()));
    }
    let noun = if numbers.len() == 1 { "page" } else { "pages" };
    (!numbers.is_empty()).then(|| format!("{noun} {}: {what}", ranges.join(", ")))
}
