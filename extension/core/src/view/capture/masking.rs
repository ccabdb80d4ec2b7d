//! Taking codes and card numbers out of a capture's text, so that no reading shows them and no search tests them.

use std::ops::Range;

use super::messages::{Capture, Facts};
use crate::secrets::{Run, hide, is_inline, numbers_in};

/// As many as a year or a price has.
const CARD_GROUP_DIGITS: usize = 4;
/// Twice as far as a code may stand from its name, and more.
const CONTEXT_BYTES: usize = 640;

impl Capture {
    /// Gives the pieces that it has hidden, if they are long enough to be known again elsewhere.
    pub fn mask_numbers(&mut self) -> Vec<String> {
        let (nodes, runs) = self.runs(0..self.nodes.len() as u32 / 3);
        let found = numbers_in(&runs);
        let pieces = found.iter().filter(|(_, span)| span.len() > CARD_GROUP_DIGITS);
        let pieces = pieces.map(|(run, span)| runs[*run].text[span.clone()].to_owned()).collect();
        let masked = found.chunk_by(|one, other| one.0 == other.0).map(|spans| {
            let run = spans[0].0;
            (
                nodes[run],
                hide(runs[run].text, spans.iter().map(|(_, span)| span.clone()).collect()).into_owned(),
            )
        });
        // Other nodes may share the string.
        for (node, text) in Vec::from_iter(masked) {
            self.nodes[node as usize * 3 + 1] = self.strings.push(&text) as i32;
        }
        pieces
    }

    /// Whether there is anything to mask so near a text that its words could decide that.
    pub(crate) fn has_number_near(&self, text: u32) -> bool {
        let edge = |nodes: &mut dyn Iterator<Item = u32>| {
            let mut read = 0;
            let is_near = |&node: &u32| {
                let is_near = read < CONTEXT_BYTES;
                read += self.text_of(node).map_or(0, |text| text.split_whitespace().map(str::len).sum());
                is_near
            };
            nodes.take_while(is_near).last().unwrap_or(text)
        };
        let (first, last) = (edge(&mut (0..text).rev()), edge(&mut (text + 1..self.nodes.len() as u32 / 3)));
        !numbers_in(&self.runs(first..last + 1).1).is_empty()
    }

    fn string_of(&self, node: u32) -> &str {
        self.strings.get(self.nodes[node as usize * 3 + 1] as u32)
    }

    fn is_text(&self, node: u32) -> bool {
        self.nodes[node as usize * 3 + 2] as u32 & Facts::TEXT.bits() != 0
    }

    /// An option is chosen by its words, so they are left alone.
    fn text_of(&self, node: u32) -> Option<&str> {
        let is_option = || self.lineage(node).nth(1).is_some_and(|outer| self.string_of(outer) == "option");
        (self.is_text(node) && !is_option()).then(|| self.string_of(node))
    }

    /// The texts among these nodes.
    fn runs(&self, nodes: Range<u32>) -> (Vec<u32>, Vec<Run<'_>>) {
        let starts_line = |&node: &u32| !self.is_text(node) && !is_inline(self.string_of(node));
        let (mut texts, mut runs, mut last_line) = (Vec::new(), Vec::new(), None);
        // For each node, the element whose line it is on.
        let mut lines: Vec<u32> = Vec::with_capacity(nodes.len());
        for node in nodes.clone() {
            let around = self.lineage(node).nth(1).filter(|_| !starts_line(&node)).map(|parent| {
                let known = parent.checked_sub(nodes.start).map(|at| lines[at as usize]);
                known.or_else(|| self.lineage(parent).find(starts_line)).unwrap_or_default()
            });
            let line = around.unwrap_or(node);
            lines.push(line);
            if let Some(text) = self.text_of(node) {
                runs.push(Run { text, starts_line: last_line != Some(line) });
                texts.push(node);
            }
            if self.is_text(node) || around.is_none() {
                last_line = self.is_text(node).then_some(line);
            }
        }
        (texts, runs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_goes_and_the_same_digits_in_a_cell_stay() {
        let text = Facts::TEXT.bits() as i32;
        let mut capture = Capture {
            strings: ["html", "h2", "Your login code", "b", "482913", "td"].into_iter().collect(),
            nodes: [[-1, 0, 0], [0, 1, 0], [1, 2, text], [0, 3, 0], [3, 4, text], [0, 5, 0], [5, 4, text]]
                .concat(),
            ..Default::default()
        };
        assert_eq!(capture.mask_numbers(), ["482913"]);
        assert_eq!([4, 6].map(|node| capture.string_of(node)), ["•••", "482913"]);
    }
}
