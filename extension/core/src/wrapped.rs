//! Finding what the end of a printed line has cut in two.

use std::ops::Range;

/// A text with some of its line ends taken out.
pub struct Rejoined {
    pub text: String,
    /// Each place where something was taken out, with how much has been up to there.
    cuts: Vec<(usize, usize)>,
}

impl Rejoined {
    /// Takes out each line break that comes after a character that `joins`, and with `drops` that character too.
    pub fn new(whole: &str, joins: impl Fn(char) -> bool, drops: bool) -> Self {
        let (mut text, mut cuts, mut taken) = (String::with_capacity(whole.len()), Vec::new(), 0);
        for line in whole.split_inclusive('\n') {
            let last = line.strip_suffix('\n').and_then(|it| it.chars().next_back()).filter(|&c| joins(c));
            let cut = last.map_or(0, |last| 1 + if drops { last.len_utf8() } else { 0 });
            text.push_str(&line[..line.len() - cut]);
            taken += cut;
            cuts.extend((cut > 0).then_some((text.len(), taken)));
        }
        Self { text, cuts }
    }

    /// Where a stretch is in the whole text, if a line ends within it.
    pub fn source(&self, span: Range<usize>) -> Option<Range<usize>> {
        let taken = |count: usize| count.checked_sub(1).map_or(0, |last| self.cuts[last].1);
        let before = self.cuts.partition_point(|&(at, _)| at <= span.start);
        let within = self.cuts.partition_point(|&(at, _)| at < span.end);
        (within > before).then(|| span.start + taken(before)..span.end + taken(within))
    }
}

pub fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{2010}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_leads_back_to_both_lines() {
        let whole = "an ex-\nam-\nple\nof it";
        let rejoined = Rejoined::new(whole, is_hyphen, true);
        assert_eq!(rejoined.text, "an example\nof it");
        assert_eq!(rejoined.source(3..10).map(|span| &whole[span]), Some("ex-\nam-\nple"));
        assert_eq!(rejoined.source(3..5), None);
    }
}
