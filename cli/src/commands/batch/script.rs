//! Reading a batch into the words of each step.

use lendtab_protocol::{Error, Reason, Result};
use serde::Deserialize;

use crate::fs::text::decode;

pub const MAX_STEPS: usize = 200;
pub const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, PartialEq)]
pub struct Line {
    /// What `number` counts: a file's lines, or a list's steps.
    unit: &'static str,
    pub number: usize,
    pub words: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "each step must be a string, or an array of strings")]
pub enum WrittenStep {
    Typed(String),
    Words(Vec<String>),
}

impl Line {
    /// The same error, said of this step.
    pub fn blame(&self, error: Error) -> Error {
        let message = format!("{} {}: {}", self.unit, self.number, error.message);
        Error { message, ..error }.with_data("line", self.number)
    }
}

pub fn invalid(problem: impl Into<String>, hint: &str) -> Error {
    Error::new(Reason::InvalidArgument, problem).with_hint(hint)
}

pub fn from_file(bytes: &[u8]) -> Result<Vec<Line>> {
    within_size(bytes.len())?;
    let text = decode(bytes)?;
    if !text.trim_start().starts_with('[') {
        return lines("line", text.split('\n').map(|line| WrittenStep::Typed(line.into())));
    }
    let steps: Vec<WrittenStep> = serde_json::from_str(&text).map_err(|cause| {
        invalid(
            format!("the batch is not a JSON list: {cause}"),
            r#"Write ["click e1", ["press", "Enter"]]."#,
        )
    })?;
    lines("step", steps.into_iter())
}

pub fn from_list(steps: Vec<String>) -> Result<Vec<Line>> {
    within_size(steps.iter().map(String::len).sum())?;
    lines("step", steps.into_iter().map(WrittenStep::Typed))
}

fn within_size(bytes: usize) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    Err(invalid(
        format!("a batch may have {} MiB at most", MAX_BYTES >> 20),
        "Pass long text with --value-file.",
    ))
}

fn lines(unit: &'static str, steps: impl Iterator<Item = WrittenStep>) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for (written, number) in steps.zip(1..) {
        let mut line = Line { unit, number, words: Vec::new() };
        line.words = match written {
            WrittenStep::Typed(text) => split(&text).map_err(|error| line.blame(error))?,
            WrittenStep::Words(words) => words,
        };
        if line.words.is_empty() {
            continue;
        }
        if matches!(&*line.words[0], "bsk" | "bsk.exe") {
            line.words.remove(0);
        }
        lines.push(line);
        if lines.len() > MAX_STEPS {
            return Err(invalid(format!("a batch may have {MAX_STEPS} steps at most"), "Split it."));
        }
    }
    if lines.is_empty() {
        return Err(invalid("the batch has no steps", "Write one command on each line, such as `click e3`."));
    }
    Ok(lines)
}

/// Splits as a shell does, and expands nothing. Unlike in a shell, `#save` is a selector and not a comment.
fn split(text: &str) -> Result<Vec<String>> {
    let text = text.trim();
    if text.starts_with('#') {
        return Ok(Vec::new());
    }
    if text.contains('\0') {
        return Err(invalid("it holds a NUL character", "Save the batch as UTF-8 text."));
    }
    let is_selector = |at: usize| text[at + 1..].starts_with(|next: char| !next.is_whitespace());
    let shielded: String =
        text.char_indices().map(|(at, c)| if c == '#' && is_selector(at) { '\0' } else { c }).collect();
    let words = shlex::split(&shielded).ok_or_else(|| {
        invalid(
            "a quote is not closed",
            "Keep each command on one line. For text of several lines use --value-file.",
        )
    })?;
    Ok(words.iter().map(|word| word.replace('\0', "#")).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(bytes: &[u8]) -> Vec<(usize, String)> {
        from_file(bytes).unwrap().into_iter().map(|line| (line.number, line.words.join("|"))).collect()
    }

    #[test]
    fn reads_what_editors_and_shells_save() {
        let text = "#sow\r\n\r\nbsk fill #a --value 'é # 1' # why\r\n \t\r\nclick e3";
        let expected = [(3, "fill|#a|--value|é # 1".to_owned()), (5, "click|e3".to_owned())];
        for text in [text.to_owned(), format!("\u{feff}{text}"), text.replace("\r\n", "\r")] {
            assert_eq!(read(text.as_bytes()), expected);
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(read(&text.encode_utf16().flat_map(order).collect::<Vec<_>>()), expected);
            }
        }
    }

    #[test]
    fn reads_a_json_list() {
        let json = br#" ["click 'a b'", ["bsk", "fill", "e1", "--value", "x\ny"]]"#;
        assert_eq!(read(json), [(1, "click|a b".into()), (2, "fill|e1|--value|x\ny".into())]);
    }

    #[test]
    fn names_what_is_wrong() {
        for (bytes, problem) in [
            (b"click e1\n\nfill e2 --value it's".to_vec(), "line 3: a quote"),
            (b"click e1\nfill e2 --value \xe9".to_vec(), "line 2 is not UTF-8"),
            (b"[1]".to_vec(), "must be a string"),
            (b"# nothing\n".to_vec(), "no steps"),
            (b"reload\n".repeat(MAX_STEPS + 1), "200 steps"),
            (vec![b' '; MAX_BYTES + 1], "1 MiB"),
        ] {
            let message = from_file(&bytes).unwrap_err().message;
            assert!(message.contains(problem), "{message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_quoted_value_arrives_as_it_is(value in "[ -~é\n\t]{0,12}") {
            let step = format!("type --value {}", shlex::try_quote(&value).unwrap());
            prop_assert_eq!(split(&step).unwrap(), ["type", "--value", &value]);
        }
    }
}
