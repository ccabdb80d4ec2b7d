//! Card numbers and one-time codes in running text.

use crate::secrets::spans::{MASK, Span, head, run_end, tail};

/// How issuers print a number.
const GROUPINGS: [&[usize]; 7] =
    [&[4, 4, 4, 4, 3], &[4, 4, 4, 4], &[4, 6, 5], &[4, 6, 4], &[16], &[15], &[14]];
const SEPARATORS: [&str; 6] = [" ", "-", "+", "%20", "\u{a0}", "\u{202f}"];
/// As on a receipt, so that one card can be told from another.
const DIGITS_SHOWN: usize = 4;

const CODE_NAMES: [&str; 13] = [
    "your code",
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
const MAX_CODE_DISTANCE: usize = 48;
/// How far below it, if it has a line to itself.
const MAX_HEADING_DISTANCE: usize = 200;
/// Fewer digits on a line of their own are more often a year or an amount.
const MIN_DIGITS_UNDER_HEADING: usize = 6;

/// The card number or code that starts at `start`.
pub fn secret_at(text: &str, start: usize) -> Option<Span> {
    card(text, start).or_else(|| one_time_code(text, start))
}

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
    // Most numbers are passed over here.
    let goes_on = text.as_bytes()[start..].iter().take(12).filter(|it| it.is_ascii_digit()).count() >= 8;
    goes_on.then_some(())?;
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
        (has_issuer_prefix(&digits) && passes_luhn(&digits) && stands_alone(text, &(start..end)))
            .then(|| start..end - shown)
    })
}

/// One number in ten passes the checksum, so it must also begin as a card of its length does.
fn has_issuer_prefix(digits: &[u32]) -> bool {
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

/// Where a code ends that is written whole, in two halves, or in a box for each digit, and its number of digits.
fn code_end(text: &str, start: usize) -> (usize, usize) {
    let group = digits_end(text, start) - start;
    let max_groups = match group {
        1 => 9,
        3 => 2,
        _ => 1,
    };
    let (mut end, mut groups) = (start + group, 1);
    while groups < max_groups
        && text[end..].starts_with([' ', '-', '\n'])
        && digits_end(text, end + 1) == end + 1 + group
    {
        (end, groups) = (end + 1 + group, groups + 1);
    }
    (end, group * groups)
}

/// The digits in "Your verification code is 123456" or "123 456 is your login code", or under such a heading.
fn one_time_code(text: &str, start: usize) -> Option<Span> {
    let (end, digits) = code_end(text, start);
    if !(4..=8).contains(&digits) || !stands_alone(text, &(start..end)) {
        return None;
    }
    let around = [tail(&text[..start], MAX_HEADING_DISTANCE), head(&text[end..], 2 * MAX_CODE_DISTANCE)];
    if !around.iter().any(|text| may_name_code(text)) {
        return None;
    }
    let preceding = |reach| tail(&text[..start], reach).to_ascii_lowercase().replace("\\n", "\n");
    let is_filler = |c: char| c.is_whitespace() || ":*\"|".contains(c);
    let before = preceding(MAX_CODE_DISTANCE);
    let before = before.trim_end_matches(is_filler);
    let before = before.strip_suffix(" is").unwrap_or(before);
    let named_before = CODE_NAMES.iter().filter_map(|name| before.strip_suffix(name));
    let named_after = text[end..].strip_prefix(" is your ").is_some_and(|rest| {
        let rest = head(rest, MAX_CODE_DISTANCE).to_ascii_lowercase();
        CODE_NAMES.iter().any(|name| rest.contains(name))
    });
    let is_named = named_after || { named_before }.any(|rest| !rest.ends_with(char::is_alphabetic));
    let ends_line = || {
        matches!(
            head(&text[end..], 8).trim_start_matches([' ', '*']).as_bytes(),
            [] | [b'\n', ..] | [b'\\', b'n', ..]
        )
    };
    (is_named
        || (digits >= MIN_DIGITS_UNDER_HEADING
            && ends_line()
            && is_heading(&preceding(MAX_HEADING_DISTANCE))))
    .then_some(start..end)
}

/// A quick test, which is true of any text that holds one of the names.
fn may_name_code(text: &str) -> bool {
    text.as_bytes()
        .windows(3)
        .any(|three| matches!(&[three[0] | 0x20, three[1] | 0x20, three[2] | 0x20], b"cod" | b"otp" | b"ssw"))
}

/// Whether `above` ends at the start of a line, and names a code that it has not given yet.
fn is_heading(above: &str) -> bool {
    let named = CODE_NAMES.iter().flat_map(|name| above.match_indices(name)).filter(|&(at, name)| {
        !above[..at].ends_with(char::is_alphabetic)
            && !above[at + name.len()..].starts_with(char::is_alphabetic)
    });
    let gives_code = |rest: &str| {
        let mut digits = rest.match_indices(|c: char| c.is_ascii_digit());
        rest.contains(MASK) || digits.any(|(at, _)| code_end(rest, at).1 >= MIN_DIGITS_UNDER_HEADING)
    };
    above.trim_end_matches([' ', '*', '#']).ends_with('\n')
        && named.map(|(at, _)| at).max().is_some_and(|at| !gives_code(&above[at..]))
}
