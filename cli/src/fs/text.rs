//! Text files as editors and shells save them: with or without a BOM, as UTF-8 or UTF-16, with any line ending.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use lendtab_protocol::text::{one_line, shorten};
use lendtab_protocol::{Error, Reason, Result};
use serde::de::DeserializeOwned;

use super::json_size;

/// How many times its own size it can take to decode a file.
const DECODING_COPIES: usize = 6;

/// The text as it was written, without its BOM.
pub fn decode_verbatim(bytes: &[u8]) -> Result<String> {
    // A BOM overrides this. Released versions also read UTF-16 that has none and starts with ASCII.
    let unmarked = match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, is_malformed) = unmarked.decode(bytes);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    let line =
        text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count() + 1;
    Err(Error::new(Reason::InvalidArgument, format!("line {line} is not UTF-8 or UTF-16"))
        .with_hint("Save it as UTF-8."))
}

/// The text, with `\n` for every line ending.
pub fn decode(bytes: &[u8]) -> Result<String> {
    Ok(decode_verbatim(bytes)?.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// A JSON file's content. An error names the file, and the line and column where it has them.
pub fn json<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T> {
    let text = json_size::has_room(bytes.len().saturating_mul(DECODING_COPIES)).and_then(|()| decode(bytes));
    let text =
        text.and_then(|text| json_size::check(&text).map(|()| text)).map_err(|error| blame(name, error))?;
    serde_json::from_str(&text).map_err(|cause| {
        let (line, column, whole) = (cause.line(), cause.column(), cause.to_string());
        let problem = whole.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&whole);
        let problem = one_line(&shorten(problem, 300));
        let message = match line {
            _ if text.trim().is_empty() => "it is empty".into(),
            0 => problem,
            _ => format!("line {line}, column {column}: {problem}"),
        };
        let hint = if cause.is_eof() {
            "It ends too soon: save or copy it again."
        } else {
            "Correct the JSON there."
        };
        blame(name, Error::new(Reason::InvalidArgument, message).with_hint(hint))
    })
}

/// The same error, said of this file.
pub fn blame(name: &str, error: Error) -> Error {
    let name = if name == "-" { "standard input" } else { name };
    Error { message: format!("{}: {}", one_line(name), error.message), ..error }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let text = "{\n\"a\": \"é🌱\"\n}\n";
        for text in [text.to_owned(), format!("\u{feff}{text}"), text.replace('\n', "\r\n")] {
            let orders = [u16::to_le_bytes, u16::to_be_bytes];
            let wide = orders.map(|order| text.encode_utf16().flat_map(order).collect::<Vec<_>>());
            for bytes in wide.iter().map(Vec::as_slice).chain([text.as_bytes()]) {
                assert_eq!(super::json::<Value>("a.json", bytes).unwrap(), json!({ "a": "é🌱" }));
            }
        }
    }

    #[test]
    fn damage_is_named_with_its_place() {
        for (bytes, message) in [
            (&b"{\r\n \"a\": ,}"[..], "a.json: line 2, column 7: expected value"),
            (b"{\n\"\xe9\"}", "a.json: line 2 is not UTF-8 or UTF-16"),
            (b"{\0\n\0\0\xd8}\0", "a.json: line 2 is not UTF-8 or UTF-16"),
            (b"\xef\xbb\xbf\n", "a.json: it is empty"),
        ] {
            assert_eq!(super::json::<Value>("a.json", bytes).unwrap_err().message, message);
        }
    }
}
