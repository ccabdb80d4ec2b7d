//! Writing other people's text so that it stays text.

use std::fmt::Write;

/// Whether a character could end a line, drive a terminal, or reorder the text around it.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a character draws nothing and can spell words that a model reads, as tag characters do.
fn is_hidden(c: char) -> bool {
    matches!(c, '\u{2060}'..='\u{2064}' | '\u{e0000}'..='\u{e007f}' | '\u{e0100}'..='\u{e01ef}')
}

/// The same JSON with every unsafe or hidden character in its strings escaped.
pub fn safe_json(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    json.chars().for_each(|c| if c == '\n' { out.push(c) } else { push_safely(&mut out, c) });
    out
}

fn push_safely(out: &mut String, c: char) {
    if is_unsafe(c) || is_hidden(c) {
        c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04x}"));
    } else {
        out.push(c);
    }
}

/// `text` as a JSON string with every unsafe or hidden character escaped.
pub fn quote(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    push_quoted(&mut out, text);
    out
}

/// [`quote`], appended to `out`.
pub fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            c => push_safely(out, c),
        }
    }
    out.push('"');
}

/// `text` on one line, with each unsafe character replaced by a space, and no hidden one.
pub fn one_line(text: &str) -> String {
    text.chars().filter(|&c| !is_hidden(c)).map(|c| if is_unsafe(c) { ' ' } else { c }).collect()
}

/// `text` with its line breaks and tabs, every other unsafe character replaced, and no hidden one.
pub fn printable(text: &str) -> String {
    let shown = |c| if is_unsafe(c) && c != '\n' && c != '\t' { char::REPLACEMENT_CHARACTER } else { c };
    text.replace("\r\n", "\n").chars().filter(|&c| !is_hidden(c)).map(shown).collect()
}

/// At most `limit` characters of `text`, with an ellipsis if it was cut.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// A length of time in its largest whole unit, such as `40s` or `3h`.
pub fn age(seconds: u64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        _ => format!("{}h", seconds / 3600),
    }
}

/// Rows under a heading, in aligned columns, with no final line break.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cleaned = rows.into_iter().map(|row| row.map(|cell| one_line(&cell)));
    let rows: Vec<_> = std::iter::once(heading.map(String::from)).chain(cleaned).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn quoting_is_safe_and_loses_nothing(chars in prop::collection::vec(any::<char>(), 0..40)) {
            let text: String = chars.into_iter().collect();
            let quoted = quote(&text);
            prop_assert!(!quoted.contains(is_unsafe));
            prop_assert_eq!(serde_json::from_str::<String>(&quoted).unwrap(), text);
        }
    }

    #[test]
    fn hidden_characters_are_dropped_from_text_and_escaped_in_json() {
        let text = "a\u{e0041}\u{2062}b";
        assert_eq!([one_line(text), printable(text)], ["ab", "ab"]);
        assert_eq!(quote(text), r#""a\udb40\udc41\u2062b""#);
        assert_eq!(safe_json(&serde_json::json!(text).to_string()), quote(text));
    }

    #[test]
    fn a_cell_cannot_add_a_row() {
        assert_eq!(table(["A", "B"], [["x\ny".into(), "\x1b[2J".into()]]), "A    B\nx y   [2J");
    }
}
