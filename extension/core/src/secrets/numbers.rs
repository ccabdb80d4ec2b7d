//! Card numbers and one-time codes in running text.

use super::{Span, head, run_end};

/// How issuers print a number.
const GROUPINGS: [&[usize]; 7] =
    [&[4, 4, 4, 4, 3], &[4, 4, 4, 4], &[4, 6, 5], &[4, 6, 4], &[16], &[15], &[14]];
const SEPARATORS: [&str; 6] = [" ", "-", "+", "%20", "\u{a0}", "\u{202f}"];
/// As on a receipt, so that one card can be told from another.
const DIGITS_SHOWN: usize = 4;

const CODE_NAMES: [&str; 12] = [
    "verification code",
    "security code",
    "authentication code",
    "login code",
    "sign-in code",
    "one-time code",
    "one-time password",
    "one time code",
    "one time password",
    "passcode",
    "2fa code",
    "otp",
];
/// How far from its name a code may stand.
const CODE_REACH: usize = 48;

fn digits_end(text: &str, from: usize) -> usize {
    run_end(text, from, |byte| byte.is_ascii_digit())
}

/// Whether the number in `span` is not part of a path, a fraction or an identifier.
fn stands_alone(text: &str, span: &Span) -> bool {
    let joined_before = matches!(text.as_bytes()[..span.start], [.., b'/' | b'_'] | [.., b'0'..=b'9', b'.']);
    let joined_after = match text.as_bytes()[span.end..] {
        [b'.', next, ..] => next.is_ascii_digit(),
        [next, ..] => next.is_ascii_alphanumeric() || next == b'_',
        [] => false,
    };
    !joined_before && !joined_after
}

/// All but the last digits of a card number that starts at `start`.
pub fn card(text: &str, start: usize) -> Option<Span> {
    let first = digits_end(text, start) - start;
    GROUPINGS.into_iter().filter(|groups| groups[0] == first).find_map(|groups| {
        let (mut digits, mut end) = (Vec::new(), start);
        for &length in groups {
            if end > start {
                end += SEPARATORS.iter().find(|separator| text[end..].starts_with(**separator))?.len();
            }
            let group = Some(end..digits_end(text, end)).filter(|group| group.len() == length)?;
            end = group.end;
            digits.extend(text[group].bytes().map(|digit| u32::from(digit - b'0')));
        }
        let shown = DIGITS_SHOWN.min(groups[groups.len() - 1]);
        (is_issued(&digits) && passes_luhn(&digits) && stands_alone(text, &(start..end)))
            .then(|| start..end - shown)
    })
}

/// One number in ten passes the checksum, so it must also begin as a card of its length does.
fn is_issued(digits: &[u32]) -> bool {
    let prefix = digits[..4].iter().fold(0, |number, digit| number * 10 + digit);
    match digits.len() {
        14 => matches!(prefix, 3000..=3059 | 3600..=3699 | 3800..=3999),
        15 => matches!(prefix, 3400..=3499 | 3700..=3799),
        _ => matches!(prefix, 2200..=2720 | 3000..=3059 | 3528..=3589 | 4000..=6999),
    }
}

fn passes_luhn(digits: &[u32]) -> bool {
    let weighed = digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    weighed.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}

/// The digits in "Your verification code is 123456" or "123 456 is your login code".
pub fn one_time_code(text: &str, start: usize) -> Option<Span> {
    let mut end = digits_end(text, start);
    if end - start == 3 && text[end..].starts_with([' ', '-']) && digits_end(text, end + 1) == end + 4 {
        end += 4;
    }
    if !(4..=8).contains(&(end - start)) || !stands_alone(text, &(start..end)) {
        return None;
    }
    let before = (start.saturating_sub(CODE_REACH)..=start).find_map(|from| text.get(from..start))?;
    let before = before.to_ascii_lowercase().replace("\\n", " ");
    let is_filler = |c: char| c.is_whitespace() || ":*\"|".contains(c);
    let before = before.trim_end_matches(is_filler);
    let before = before.strip_suffix(" is").unwrap_or(before);
    let named_before = CODE_NAMES.iter().filter_map(|name| before.strip_suffix(name));
    let named_after = text[end..].strip_prefix(" is your ").is_some_and(|rest| {
        let rest = head(rest, CODE_REACH).to_ascii_lowercase();
        CODE_NAMES.iter().any(|name| rest.contains(name))
    });
    let is_named = named_after || { named_before }.any(|rest| !rest.ends_with(char::is_alphabetic));
    is_named.then_some(start..end)
}
