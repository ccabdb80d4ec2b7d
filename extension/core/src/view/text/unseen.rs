//! Text that a person cannot see: marking it, and dropping the characters that are never drawn.

use std::borrow::Cow;

use super::tidy::{pieces, tidy};

const OPENING: &str = "[unseen: ";
/// Longer text is marked again, so that no line or page of output has it without a mark.
const MAX_MARKED_BYTES: usize = 300;

/// `text` as `[unseen: text]`, with the spaces around it. It cannot close the bracket.
pub(crate) fn marked(text: &str) -> String {
    let space = |is_there| if is_there { " " } else { "" };
    let (before, after) = (text.starts_with(char::is_whitespace), text.ends_with(char::is_whitespace));
    // Such as the colon that a screen reader pauses at.
    if !text.contains(char::is_alphanumeric) {
        return space(before || after).into();
    }
    let inner = tidy(text).replace('[', "(").replace(']', ")");
    let parts: Vec<_> =
        pieces(&inner, MAX_MARKED_BYTES).map(|it| format!("{OPENING}{}]", it.trim())).collect();
    [space(before), &parts.join(" "), space(after)].concat()
}

/// Characters with no glyph and no effect on their neighbours, in which a message can be spelled.
fn is_never_drawn(c: char) -> bool {
    matches!(c,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{2060}'..='\u{2064}' | '\u{206a}'..='\u{206f}'
        | '\u{3164}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Joiners, direction marks and variation selectors, which some scripts and emoji need after a letter.
fn is_modifier(c: char) -> bool {
    matches!(c, '\u{200c}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}')
}

/// `text` without the characters that change nothing that is drawn.
pub(crate) fn without_invisibles(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(|c| is_never_drawn(c) || is_modifier(c)) {
        return text.into();
    }
    let mut last = ' ';
    let is_needed = |&c: &char| {
        let joins_emoji = (last, c) == ('\u{fe0f}', '\u{200d}');
        let is_kept = if is_modifier(c) {
            !(last.is_ascii() || is_modifier(last)) || joins_emoji
        } else {
            !is_never_drawn(c)
        };
        last = if is_kept { c } else { last };
        is_kept
    };
    text.chars().filter(is_needed).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_in_invisible_characters_is_dropped() {
        let tags: String = "pay".chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c))).collect();
        assert_eq!(without_invisibles(&format!("Hi{tags}!")), "Hi!");
        assert_eq!(without_invisibles("Sa\u{200d}\u{200c}ved\u{2063}"), "Saved");
        assert_eq!(without_invisibles("é\u{fe01}\u{fe02}\u{fe03}"), "é\u{fe01}");
    }

    #[test]
    fn scripts_and_emoji_keep_their_joiners() {
        for text in ["می\u{200c}خواهم", "❤\u{fe0f}\u{200d}🔥", "👩\u{200d}🌾"] {
            assert_eq!(without_invisibles(text), text);
        }
    }

    #[test]
    fn marked_text_cannot_leave_its_bracket() {
        assert_eq!(marked(" a] seen\n[b "), " [unseen: a) seen (b] ");
        assert_eq!(marked(&"word ".repeat(100)).matches(OPENING).count(), 2);
        assert_eq!(marked(":"), "");
    }
}
