//! A file's bytes as text, and back in the same encoding.

use super::Result;

const BOM: char = '\u{feff}';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8 {
        bom: bool,
    },
    /// As Windows PowerShell writes.
    Utf16 {
        bom: bool,
        big_endian: bool,
    },
    /// Some code page. Each byte stands for the character of that number, so all come back unchanged.
    Unknown,
}

impl Encoding {
    pub fn decode(bytes: &[u8]) -> Result<(Self, String)> {
        let big_endian = match bytes {
            [0xfe, 0xff, ..] | [0, _, ..] => true,
            [0xff, 0xfe, ..] | [_, 0, ..] => false,
            _ => {
                return Ok(match std::str::from_utf8(bytes) {
                    Ok(text) => (Self::Utf8 { bom: text.starts_with(BOM) }, without_bom(text)),
                    Err(_) => (Self::Unknown, bytes.iter().copied().map(char::from).collect()),
                });
            }
        };
        let (pairs, odd) = bytes.as_chunks();
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok();
        let text = text.filter(|text| odd.is_empty() && !text.contains('\0'));
        let text = text.ok_or("it is neither UTF-8 nor UTF-16 text")?;
        Ok((Self::Utf16 { bom: text.starts_with(BOM), big_endian }, without_bom(&text)))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = |bom: bool| bom.then_some(BOM).into_iter().chain(text.chars()).collect::<String>();
        match self {
            Self::Utf8 { bom } => marked(bom).into_bytes(),
            Self::Utf16 { bom, big_endian } => {
                let pair = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                marked(bom).encode_utf16().flat_map(pair).collect()
            }
            Self::Unknown => text.chars().map(|c| c as u8).collect(),
        }
    }
}

fn without_bom(text: &str) -> String {
    text.strip_prefix(BOM).unwrap_or(text).into()
}
