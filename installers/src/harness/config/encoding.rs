//! A file's bytes as text, and back as the same bytes.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::format::Result;

#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    charset: &'static encoding_rs::Encoding,
    has_bom: bool,
}

impl Encoding {
    pub fn decode(bytes: &[u8]) -> Result<(Self, String)> {
        // Windows-1252 stands for any code page, since it gives every byte back.
        let unmarked = match bytes {
            [0, _, ..] => UTF_16BE,
            [_, 0, ..] => UTF_16LE,
            _ => str::from_utf8(bytes).map_or(WINDOWS_1252, |_| UTF_8),
        };
        let (text, charset, is_damaged) = unmarked.decode(bytes);
        if is_damaged || ([UTF_16LE, UTF_16BE].contains(&charset) && text.contains('\0')) {
            return Err("it is neither UTF-8 nor UTF-16 text".into());
        }
        Ok((Self { charset, has_bom: encoding_rs::Encoding::for_bom(bytes).is_some() }, text.into()))
    }

    pub fn is_unicode(self) -> bool {
        self.charset != WINDOWS_1252
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = [if self.has_bom { "\u{feff}" } else { "" }, text].concat();
        // `encoding_rs` writes no UTF-16.
        match self.charset {
            it if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            it if it == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            other => other.encode(&text).0.into(),
        }
    }
}
