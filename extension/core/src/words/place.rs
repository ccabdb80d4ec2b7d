//! Saying where the caret or a selection is.

use std::ops::Range;

use lendtab_protocol::commands::TextPlace;
use serde::Deserialize;

use super::passage::{BLANK, blanked, to_bytes};
use crate::secrets::{MASK, Masker};

const CONTEXT_CHARS: usize = 30;
/// A longer selection is given by its two ends.
const SELECTED_CHARS: usize = 80;

/// The text round the selection, with enough on each side that no secret is cut before it is masked.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Caret {
    pub text: String,
    pub selection: (u32, u32),
    /// How much was left out of the middle of a long selection.
    pub skipped: u32,
}

impl Caret {
    pub fn place(&self, masker: &Masker) -> TextPlace {
        let text = blanked(&self.text, masker);
        let mut place = place(&text, &to_bytes(&text, self.selection));
        place.characters += self.skipped as usize;
        place
    }
}

/// `text` has its secrets blanked.
pub fn place(text: &str, bytes: &Range<usize>) -> TextPlace {
    let selected = masked(&text[bytes.clone()]);
    let mut place = TextPlace::default();
    place.before = tail(&masked(&text[..bytes.start]), CONTEXT_CHARS);
    place.after = head(&masked(&text[bytes.end..]), CONTEXT_CHARS);
    place.characters = selected.chars().count();
    place.selected = match place.characters > SELECTED_CHARS {
        true => head(&selected, CONTEXT_CHARS) + tail(&selected, CONTEXT_CHARS).trim_start_matches('…'),
        false => selected,
    };
    place
}

fn masked(text: &str) -> String {
    let mut parts = text.split(BLANK);
    let mut out = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        out.extend([if out.ends_with(MASK) { "" } else { MASK }, part]);
    }
    out
}

/// The start of `text`, to the end of its first line that has something on it.
fn head(text: &str, most: usize) -> String {
    let blank = text.len() - text.trim_start().len();
    let line = text[blank..].find('\n').map_or(text, |end| &text[..blank + end]);
    let kept: String = line.chars().take(most).collect();
    if kept.len() < text.len() { kept + "…" } else { kept }
}

fn tail(text: &str, most: usize) -> String {
    let reversed: String = text.chars().rev().take(most + 1).collect();
    head(&reversed, most).chars().rev().collect()
}
