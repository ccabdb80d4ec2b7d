//! Taking codes and card numbers out of a capture's text, so that no reading shows them and no search tests them.

use super::messages::{Capture, Facts};
use crate::secrets::{Run, hide, is_inline, numbers_in};

/// As many as a year or a price has.
const CARD_GROUP_DIGITS: usize = 4;

impl Capture {
    /// Gives the pieces that it has hidden, if they are long enough to be known again elsewhere.
    pub fn mask_numbers(&mut self) -> Vec<String> {
        let string = |index: i32| self.strings.get(index as usize).map_or("", String::as_str);
        let (mut runs, mut nodes, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        let mut last_line = None;
        for (node, row) in self.nodes.chunks_exact(3).enumerate() {
            let is_text = row[2] as u32 & Facts::TEXT.bits() != 0;
            // The element whose line this is, and its tag.
            let around = lines.get(row[0] as usize).copied().filter(|_| is_text || is_inline(string(row[1])));
            let (line, tag) = around.unwrap_or((node, string(row[1])));
            lines.push((line, tag));
            // An option is chosen by its words.
            if is_text && tag != "option" {
                runs.push(Run { text: string(row[1]), starts_line: last_line != Some(line) });
                nodes.push(node);
            }
            last_line = if is_text || around.is_none() { Some(line).filter(|_| is_text) } else { last_line };
        }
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
            self.nodes[node * 3 + 1] = self.strings.len() as i32;
            self.strings.push(text);
        }
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_goes_and_the_same_digits_in_a_cell_stay() {
        let text = Facts::TEXT.bits() as i32;
        let mut capture = Capture {
            strings: ["html", "h2", "Your login code", "b", "482913", "td"].map(String::from).into(),
            nodes: [[-1, 0, 0], [0, 1, 0], [1, 2, text], [0, 3, 0], [3, 4, text], [0, 5, 0], [5, 4, text]]
                .concat(),
            ..Default::default()
        };
        assert_eq!(capture.mask_numbers(), ["482913"]);
        assert_eq!(
            [4, 6].map(|node| &capture.strings[capture.nodes[node * 3 + 1] as usize]),
            ["•••", "482913"]
        );
    }
}
