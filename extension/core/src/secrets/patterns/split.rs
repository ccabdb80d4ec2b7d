//! Card numbers and one-time codes that markup has cut into pieces, or set apart from their name.

use super::numbers;
use crate::secrets::spans::{Span, starts_word};

/// Elements that go on in the same line of text. Any other starts a new one.
const INLINE_TAGS: [&str; 17] = [
    "a", "b", "bdi", "big", "code", "em", "font", "i", "kbd", "mark", "nobr", "samp", "small", "span",
    "strong", "tt", "u",
];

pub fn is_inline(tag: &str) -> bool {
    INLINE_TAGS.contains(&tag)
}

/// A stretch of text between two tags.
#[derive(Debug, Clone, Copy)]
pub struct Run<'a> {
    pub text: &'a str,
    pub starts_line: bool,
}

/// The stretches to hide, each with the index of its run, in order.
pub fn numbers_in(runs: &[Run]) -> Vec<(usize, Span)> {
    let mut found = Vec::new();
    // Digits on both sides of a tag may be one number or two.
    for joins_digits in [true, false] {
        let joined = JoinedText::of(runs, joins_digits);
        let text = &joined.text;
        let starts =
            text.match_indices(|c: char| c.is_ascii_digit()).filter(|&(at, _)| starts_word(text, at));
        for span in starts.filter_map(|(at, _)| numbers::secret_at(text, at)) {
            found.extend(joined.sources(span));
        }
        if !joined.has_joined {
            break;
        }
    }
    found.sort_by_key(|(run, span)| (*run, span.start));
    found
}

/// The same for HTML source.
pub fn numbers_in_markup(html: &str) -> Vec<Span> {
    let (mut runs, mut starts) = (Vec::new(), Vec::new());
    let (mut at, mut starts_line) = (0, false);
    for (index, part) in html.split('<').enumerate() {
        let (tag, text) = part.split_once('>').filter(|_| index > 0).unwrap_or(("", part));
        let name =
            tag.trim_start_matches('/').split(|c: char| c.is_ascii_whitespace()).next().unwrap_or_default();
        starts_line |= !is_inline(name) && !name.starts_with('!');
        at += part.len();
        if !text.is_empty() {
            runs.push(Run { text, starts_line: std::mem::take(&mut starts_line) });
            starts.push(at - text.len());
        }
        at += 1;
    }
    numbers_in(&runs)
        .into_iter()
        .map(|(run, span)| starts[run] + span.start..starts[run] + span.end)
        .collect()
}

/// The words of the runs as a person reads them, with one space or line break between each two.
#[derive(Default)]
struct JoinedText {
    text: String,
    /// For each word with a digit: its place in the text, its run, and where it starts there.
    numbers: Vec<(Span, usize, usize)>,
    has_joined: bool,
}

impl JoinedText {
    fn of(runs: &[Run], joins_digits: bool) -> Self {
        let (mut joined, mut gap) = (Self::default(), None);
        for (index, run) in runs.iter().enumerate() {
            if run.starts_line {
                gap = Some('\n');
            }
            let words = run.text.split(char::is_whitespace).flat_map(|it| it.split("&nbsp;"));
            for (place, word) in words.enumerate() {
                if place > 0 {
                    gap.get_or_insert(' ');
                }
                if !word.is_empty() {
                    let start = word.as_ptr().addr() - run.text.as_ptr().addr();
                    joined.push(word, gap.take(), joins_digits, (index, start));
                }
            }
        }
        joined
    }

    fn push(&mut self, word: &str, gap: Option<char>, joins_digits: bool, (run, start): (usize, usize)) {
        let is_part = |c: char| c.is_ascii_digit() || c == '-';
        let touches = gap.is_none() && self.text.ends_with(is_part) && word.starts_with(is_part);
        let joins = touches && (joins_digits || self.text.ends_with('-') || word.starts_with('-'));
        self.has_joined |= joins;
        self.text.extend((!joins).then(|| gap.unwrap_or(' ')));
        if word.contains(|c: char| c.is_ascii_digit()) {
            self.numbers.push((self.text.len()..self.text.len() + word.len(), run, start));
        }
        self.text.push_str(word);
    }

    /// Where a stretch of the text came from: one stretch for each run.
    fn sources(&self, span: Span) -> Vec<(usize, Span)> {
        let first = self.numbers.partition_point(|(word, ..)| word.end <= span.start);
        let mut sources: Vec<(usize, Span)> = Vec::new();
        for (word, run, start) in self.numbers[first..].iter().take_while(|(word, ..)| word.start < span.end)
        {
            let [from, to] =
                [span.start.max(word.start), span.end.min(word.end)].map(|at| at - word.start + start);
            match sources.last_mut() {
                Some((last, stretch)) if last == run => stretch.end = to,
                _ => sources.push((*run, from..to)),
            }
        }
        sources
    }
}
