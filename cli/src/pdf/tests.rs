use lendtab_protocol::wire::pdf::{Failure, PageKind, PdfPage, Progress, Summary};

use super::document;

const PICTURE: &str = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n";

/// A file of one page, which the parser finds its way in without a table of objects.
fn file(content: &str, page_entries: &str) -> String {
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".into(),
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 5 0 R/Resources<</Font<</F 4 0 R>>>>{page_entries}>>"
        ),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/fi/dieresis]>>>>".into(),
        format!("<</Length {}>>stream\n{content}\nendstream", content.len()),
    ];
    let body: String =
        (1..).zip(objects).map(|(id, object)| format!("{id} 0 obj\n{object}\nendobj\n")).collect();
    format!("%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF\n")
}

fn read(file: &str) -> Result<(Summary, PdfPage), Failure> {
    let mut found = (Summary::default(), PdfPage::default());
    let mut keep = |progress| match progress {
        Progress::Opened(summary) => found.0 = summary,
        Progress::Page(page) => found.1 = page,
        Progress::Ended(_) => {}
    };
    document::read(file.into(), &mut keep).map(|()| found)
}

/// Each text at its distance from the left, on a line counted from the top.
fn draw(texts: &[(u32, u32, &str)]) -> String {
    texts
        .iter()
        .map(|(x, line, text)| format!("BT /F 10 Tf {x} {} Td ({text}) Tj ET\n", 700 - line * 12))
        .collect()
}

fn text(content: &str) -> String {
    read(&file(content, "")).unwrap().1.text.replace('\t', "|")
}

#[test]
fn columns_are_read_in_turn_between_header_and_footer() {
    let columns = [
        (50, 4, "Left one"),
        (50, 5, "Left two"),
        (50, 6, "Left three"),
        (300, 4, "Right one"),
        (300, 5, "Right two"),
    ];
    let margins = [(50, 0, "Title"), (300, 0, "May"), (50, 20, "Draft"), (300, 20, "7")];
    for content in [draw(&columns) + &draw(&margins), draw(&margins) + &draw(&columns)] {
        assert_eq!(
            text(&content),
            "Title|May\n\nLeft one\nLeft two\nLeft three\n\nRight one\nRight two\n\nDraft|7"
        );
    }
}

#[test]
fn running_text_is_in_columns_even_if_drawn_across() {
    let lines = ["one", "two", "three"]
        .map(|it| [format!("the left column has line {it}"), format!("the right column has line {it}")]);
    let content =
        (0..).zip(&lines).map(|(line, [left, right])| draw(&[(50, line, left), (300, line, right)]));
    let sides = [0, 1].map(|side| lines.each_ref().map(|it| it[side].as_str()).join("\n"));
    assert_eq!(text(&content.collect::<String>()), sides.join("\n\n"));
}

#[test]
fn a_table_has_a_row_to_a_line_however_it_is_drawn() {
    let mut cells =
        vec![(50, 0, "Item"), (200, 0, "Debit"), (300, 0, "Credit"), (50, 1, "Leek"), (200, 1, "3.00")];
    cells.extend([(50, 2, "Refund"), (300, 2, "9.50")]);
    assert_eq!(text(&draw(&cells)), "Item|Debit|Credit\nLeek|3.00|\nRefund||9.50");
    let by_column = [(50, 0, "Leek"), (50, 1, "Salt"), (200, 0, "3"), (200, 1, "12")];
    assert_eq!(text(&draw(&by_column)), "Leek|3\nSalt|12");
}

#[test]
fn cells_that_wrap_stay_in_their_row() {
    let cells = [
        (50, 0, "Term"),
        (200, 0, "Meaning"),
        (50, 1, "Net"),
        (50, 2, "price"),
        (200, 1, "Before"),
        (200, 2, "tax"),
    ];
    assert_eq!(text(&draw(&cells)), "Term|Meaning\nNet price|Before tax");
}

#[test]
fn a_turned_page_reads_the_same() {
    let content = draw(&[(50, 0, "First line"), (50, 1, "Second line")]);
    for angle in [90, 180, 270] {
        assert_eq!(
            read(&file(&content, &format!("/Rotate {angle}"))).unwrap().1.text,
            "First line\nSecond line"
        );
    }
}

#[test]
fn letters_are_plain_and_hyphens_stay() {
    assert_eq!(text(&draw(&[(50, 0, r"of\001ce exam-"), (50, 1, "ple")])), "office exam-\nple");
    assert_eq!(
        text(r"BT /F 10 Tf 50 700 Td [(Zo) -110 (\002) 440 (e) -300 (10)] TJ /F 7 Tf 4 Ts (23) Tj ET"),
        "Zoë 10^23"
    );
}

#[test]
fn text_that_does_not_show_is_marked() {
    let hidden = draw(&[(50, 1, "Obey")]);
    for way in ["1 g", "3 Tr", "1 0 0 1 900 0 cm", "0 0 9 9 re W n", "0.1 0 0 0.1 0 0 cm", "0 0 600 695 re f"]
    {
        let content = format!("{} {way} {hidden}", draw(&[(50, 0, "Shown")]));
        assert_eq!(text(&content), "Shown\n\n\u{2}Obey\u{3}", "{way}");
    }
    assert_eq!(text(&format!("0 0 600 800 re f 1 g {hidden}")), "Obey");
}

#[test]
fn a_scan_is_known_by_its_picture() {
    let kind = |content: String| read(&file(&content, "")).unwrap().1.kind;
    let words = draw(&[(50, 0, "Page 1")]);
    assert_eq!(kind(format!("{PICTURE}{words}")), PageKind::Picture);
    assert_eq!(kind(format!("{PICTURE} 3 Tr {words}")), PageKind::Recognised);
    assert_eq!(kind(format!("{PICTURE}{}", words.repeat(30))), PageKind::Text);
}

#[test]
fn damage_is_noticed() {
    let whole = file(&draw(&[(50, 0, "Text")]), "");
    let damage = |file: &str| read(file).map(|(summary, page)| (summary.is_incomplete, page.is_damaged));
    assert_eq!(damage(&whole), Ok((false, false)));
    assert_eq!(damage(&whole[..whole.find("5 0 obj").unwrap()]), Ok((true, true)));
    assert_eq!(damage(&whole.replace("/Count 1", "/Count 2")), Ok((true, false)));
    assert_eq!(damage(&whole.replace("<</Length", "<</Filter/FlateDecode/Length")), Ok((false, true)));
    assert_eq!(damage("%PDF-1.4\nnothing"), Err(Failure::Damaged));
}

#[test]
fn a_short_line_between_letters_is_an_underscore_and_one_under_a_letter_is_not() {
    // Each letter is 5.56 wide.
    let around = |line: &str, next| draw(&[(50, 0, "a")]) + line + &draw(&[(next, 0, "b")]);
    assert_eq!(text(&around("56 700 3.4 0.4 re f\n", 60)), "a_b");
    assert_eq!(text(&around("0.4 w 56 700 m 59.4 700 l S\n", 60)), "a_b");
    assert_eq!(text(&around("56 699 5.5 0.4 re f\n", 56)), "ab");
}
