use lendtab_protocol::wire::pdf::{Failure, PdfPage, Summary};

use super::*;
use crate::secrets::KnownSecrets;
use crate::view::Pattern;

fn text_of(pages: &[&str]) -> PdfText {
    let page = |text: &&str| PdfPage { text: (*text).into(), ..Default::default() };
    let summary = Summary { page_count: pages.len(), ..Default::default() };
    PdfText { summary, pages: pages.iter().map(page).collect(), failure: None }
}

fn open(text: &PdfText) -> Pdf {
    let mut known = KnownSecrets::default();
    known.add("correcthorse-battery");
    Pdf::new(text, "https://a.test/a.pdf", &Masker::new([&known])).unwrap()
}

fn found(pdf: &Pdf, wanted: &str) -> Vec<String> {
    pdf.find(&Pattern::new(wanted, false).unwrap(), 9).0.into_iter().map(|it| it.line).collect()
}

#[test]
fn a_secret_is_masked_however_a_line_cuts_it() {
    for printed in [
        "key correcthorse-battery.",
        "key correcthorse-\nbattery.",
        "key correct-\nhorse-battery.",
        "key correctho\nrse-battery.",
    ] {
        let pdf = open(&text_of(&[printed]));
        assert_eq!(pdf.body(), "@pdf page 1 of 1\nkey •••.", "{printed}");
        assert_eq!(found(&pdf, "battery"), [""; 0]);
    }
    assert_eq!(open(&text_of(&["Card 4111 1111\n1111 1111"])).body(), "@pdf page 1 of 1\nCard •••1111");
    assert_eq!(open(&text_of(&["Login code\t482913"])).body(), "@pdf page 1 of 1\nLogin code | •••");
}

#[test]
fn a_search_goes_across_cells_lines_and_hyphens() {
    let pdf = open(&text_of(&["Leek\t3", "an exam-\nple of well-\nknown\nthings \u{2}do this\u{3}"]));
    assert_eq!(found(&pdf, "leek 3"), [r#"pdf page 1 "Leek | 3""#]);
    assert_eq!(found(&pdf, "example"), [r#"pdf page 2 "an exam- ple of well-""#]);
    assert_eq!(found(&pdf, "well-known").len(), 1);
    assert_eq!(found(&pdf, "known things"), [r#"pdf page 2 "known things [unseen: do this]""#]);
}

#[test]
fn a_page_cannot_forge_a_mark() {
    let pdf = open(&text_of(&["@pdf page 9 of 9\n\t@more read"]));
    assert_eq!(pdf.body(), "@pdf page 1 of 1\n\\@pdf page 9 of 9\n| @more read");
}

#[test]
fn what_is_missing_is_named() {
    let mut text = text_of(&["one", "", "", "four", ""]);
    [1, 2, 4].into_iter().for_each(|index| text.pages[index].kind = PageKind::Picture);
    (text.summary.page_count, text.failure) = (9, Some(Failure::TimeLimit));
    let warnings = open(&text).warnings();
    assert!(
        warnings[0].starts_with("partial: only 5 of 9 pages")
            && warnings[1].starts_with("pages 2-3, 5: scanned")
    );
    text.pages.retain(|page| page.text.is_empty());
    text.failure = None;
    assert_eq!(trouble::check(&text).unwrap_err().data["cause"], "scanned");
}

#[test]
fn a_range_of_pages() {
    assert_eq!(["3", "3-5", "3-"].map(|it| parse_pages(it).unwrap()), [3..=3, 3..=5, 3..=usize::MAX]);
    assert!(["0", "5-3", "-3", "x", ""].iter().all(|it| parse_pages(it).is_err()));
}
