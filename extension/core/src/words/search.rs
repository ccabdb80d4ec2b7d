//! Finding the words that the agent means.

use std::ops::Range;

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result};
use unicode_normalization::UnicodeNormalization;

use super::passage::{BLANK, Passage, PassageKind};
use super::place::place;
use crate::view::fold;

pub const MAX_WORDS_BYTES: usize = 100_000;
const MATCHES_LISTED: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Match {
    /// Which of the passages.
    pub passage: usize,
    /// In its text.
    pub bytes: Range<usize>,
}

pub fn check_words(flag: &str, words: &str) -> Result<()> {
    let invalid = |problem: &str| Err(Error::new(Reason::InvalidArgument, format!("{flag} {problem}")));
    match words.len() {
        0 => invalid("is empty"),
        length if length > MAX_WORDS_BYTES => invalid(&format!("may have {MAX_WORDS_BYTES} bytes at most")),
        _ => Ok(()),
    }
}

/// The best matches, in the order of the page. Whole words come before parts of words, and then the same case
/// before another. Spacing and the spelling of accents count only if the words occur just as they are given.
pub fn find(passages: &[Passage], words: &str) -> Vec<Match> {
    if words.contains(BLANK) {
        return Vec::new();
    }
    let spaced = single_spaced(&words.replace("\r\n", "\n")).0;
    let mut spellings = vec![spaced.nfc().collect::<String>(), spaced.nfd().collect()];
    spellings.dedup();
    let mut ranked = Vec::new();
    for (index, passage) in passages.iter().enumerate() {
        let scope = passage.scope();
        let (text, sources) = single_spaced(&passage.text[scope.clone()]);
        let folded = fold(&text);
        for spelling in spellings.iter().filter(|it| !it.is_empty()) {
            for (at, found) in folded.match_indices(&fold(spelling)) {
                let bytes =
                    scope.start + sources[at] as usize..scope.start + sources[at + found.len()] as usize;
                let same_case = text[at..at + found.len()] == *spelling;
                let same_spacing = !words.contains("  ") || passage.text[bytes.clone()] == *words;
                let rank = (is_whole(&passage.text, &bytes), same_case, same_spacing);
                ranked.push((rank, Match { passage: index, bytes }));
            }
        }
    }
    let best = ranked.iter().map(|(rank, _)| *rank).max();
    let mut matches: Vec<_> =
        ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|it| it.1).collect();
    sort_by_place(passages, &mut matches);
    matches
}

/// Fields and editors stand inside the page's text that precedes them in the list.
fn sort_by_place(passages: &[Passage], matches: &mut [Match]) {
    let mut outer = 0;
    let places: Vec<_> = (0..passages.len())
        .map(|index| {
            if passages[index].kind == PassageKind::Page {
                outer = index;
            }
            let at = passages[index].at;
            (outer, (outer != index).then(|| super::passage::to_bytes(&passages[outer].text, (at, at)).start))
        })
        .collect();
    matches.sort_by_key(|it| match places[it.passage] {
        (outer, Some(at)) => (outer, at, false, it.passage, it.bytes.start),
        (outer, None) => (outer, it.bytes.start, true, 0, 0),
    });
}

/// `text` with one space for each run of white space, and where each byte of that came from.
fn single_spaced(text: &str) -> (String, Vec<u32>) {
    let (mut out, mut sources) = (String::new(), Vec::new());
    for (at, c) in text.char_indices() {
        if !(c.is_whitespace() && out.ends_with(' ')) {
            out.push(if c.is_whitespace() { ' ' } else { c });
            sources.resize(out.len(), at as u32);
        }
    }
    sources.push(text.len() as u32);
    (out, sources)
}

fn is_whole(text: &str, bytes: &Range<usize>) -> bool {
    // Scripts from U+2E80 on have no spaces between their words.
    let is_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    let splits_word = |at| text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter);
    !splits_word(bytes.start) && !splits_word(bytes.end)
}

/// Spaces match line breaks, but new words with spaces in their place would join the lines.
pub fn check_breaks(passage: &Passage, found: &Range<usize>, words: &str) -> Result<()> {
    if words.contains('\n') || !passage.text[found.clone()].contains('\n') {
        return Ok(());
    }
    let message = format!("the words run over a line break: {}", place(&passage.text, found));
    Err(Error::new(Reason::InvalidArgument, message)
        .with_hint("Replace those of each line apart, or put the line break into --replace."))
}

/// The one match that is meant. `searched` says where they were looked for.
pub fn choose(
    passages: &[Passage],
    matches: &[Match],
    words: &str,
    nth: Option<u32>,
    searched: &str,
) -> Result<Match> {
    let words = quote(&shorten(words, 80));
    let count = matches.len();
    let problem = match (nth.map(|nth| matches.get((nth as usize).wrapping_sub(1))), matches) {
        (Some(Some(chosen)), _) | (None, [chosen]) => return Ok(chosen.clone()),
        (_, []) => return Err(Error::new(Reason::TextNotFound, format!("{words} is not in {searched}"))),
        (Some(None), _) => {
            format!("--nth {} is out of range: {searched} has {words} {count} time(s)", nth.unwrap_or(0))
        }
        (None, _) => format!("{searched} has {words} {count} times"),
    };
    let listed = matches.iter().take(MATCHES_LISTED).map(|it| place(&passages[it.passage].text, &it.bytes));
    let listed: Vec<_> = listed.map(|place| place.to_string()).collect();
    let mut lines: Vec<_> = listed.iter().zip(1..).map(|(place, nth)| format!("{nth}. {place}")).collect();
    lines.extend((count > listed.len()).then(|| format!("and {} more", count - listed.len())));
    Err(Error::new(Reason::AmbiguousText, format!("{problem}:\n{}", lines.join("\n")))
        .with_data("matches", listed))
}
