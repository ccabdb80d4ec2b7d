//! Searching a PDF's text.

use std::ops::Range;

use lendtab_protocol::commands::Match;
use lendtab_protocol::text::quote;
use lendtab_protocol::wire::pdf::{CELL_GAP, UNSEEN_END, UNSEEN_START};

use super::{Pdf, shown};
use crate::view::search::find::{CONTEXT, Pattern};
use crate::wrapped::{Rejoined, is_hyphen};

impl Pdf {
    /// The first `limit` matches, one to a line of the PDF, and how many there are.
    pub fn find(&self, pattern: &Pattern, limit: usize) -> (Vec<Match>, usize) {
        let (mut matches, mut total) = (Vec::new(), 0);
        for (number, page) in (1..).zip(&self.text.pages) {
            let places = places(&page.text, pattern);
            total += places.len();
            let room = limit - matches.len();
            matches
                .extend(places.iter().take(room).map(|place| self.report(number, around(&page.text, place))));
        }
        (matches, total)
    }

    fn report(&self, number: usize, context: String) -> Match {
        let reference = self.holder.map(|holder| format!("e{holder}")).unwrap_or_default();
        let lead = self.holder.map(|holder| format!("@e{holder} ")).unwrap_or_default();
        let line = format!("{lead}pdf page {number} {}", quote(&context));
        Match { reference, role: "pdf".into(), name: format!("page {number}"), context, line }
    }
}

/// A match may go on in the next cell or line, even in the middle of a word.
fn places(text: &str, pattern: &Pattern) -> Vec<Range<usize>> {
    let text = text.replace(CELL_GAP, " ");
    let mut places = pattern.places(&text);
    let has_no_spaces =
        |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}');
    for rejoined in [
        Rejoined::new(&text, is_hyphen, true),
        Rejoined::new(&text, |c| is_hyphen(c) || has_no_spaces(c), false),
    ] {
        if rejoined.text.len() < text.len() {
            places.extend(
                pattern.places(&rejoined.text).into_iter().filter_map(|place| rejoined.source(place)),
            );
        }
    }
    places.sort_by_key(|place| place.start);
    places.dedup_by(|next, first| !text[first.start..next.start].contains('\n'));
    places
}

/// The match with the rest of its lines, as far as that is short.
fn around(text: &str, place: &Range<usize>) -> String {
    let first = text[..place.start].rfind('\n').map_or(0, |at| at + 1);
    let last = text[place.end..].find('\n').map_or(text.len(), |at| place.end + at);
    let start = text.floor_char_boundary(place.start.saturating_sub(CONTEXT).max(first));
    let end = text.floor_char_boundary((place.end.min(place.start + 2 * CONTEXT) + CONTEXT).min(last));
    let before = &text[first..start];
    let opening = (before.rfind(UNSEEN_START) > before.rfind(UNSEEN_END)).then_some(UNSEEN_START);
    let middle: String = opening.into_iter().chain(text[start..end].replace('\n', " ").chars()).collect();
    let cut = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", cut(start > first), shown(&middle), cut(end < last))
}
