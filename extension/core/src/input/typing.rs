//! Whether a field took what was typed into it.

use lendtab_protocol::{Error, Reason};

use super::control::Control;
use super::fill::{self, ReadBack, shown};

/// How a field that held `before` has taken `typed`, wherever its caret was.
pub fn judge(before: &Control, typed: &str, held: &str) -> ReadBack {
    let (kind, old) = (before.kind(), before.value.as_str());
    let gained = |read: &dyn Fn(&str) -> String| {
        let (old, typed, held) = (read(old), read(typed), read(held));
        // Typing over a selection may take away as many as it adds.
        let replaced = || held.contains(&typed) && !held.starts_with(&old);
        !typed.is_empty() && (held.matches(&typed).count() > old.matches(&typed).count() || replaced())
    };
    let keeps_signs = typed.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || held.contains(c));
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let whole = |wanted: &str| fill::judge(kind, wanted, held) != ReadBack::Mismatch;
    if typed.is_empty() || held == typed || gained(&|text| text.replace('\u{a0}', " ")) {
        ReadBack::Exact
    } else if held != old
        && (whole(typed) || whole(&format!("{old}{typed}")) || (keeps_signs && gained(&letters)))
    {
        ReadBack::Reformatted
    } else {
        ReadBack::Mismatch
    }
}

/// Whether words of `typed` that the field does not hold have turned up in the page's changes, as in a chip.
pub fn went_elsewhere(typed: &str, held: &str, changes: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    // What the page says is in quotes.
    let said: Vec<_> =
        changes.lines().flat_map(|line| line.split('"').skip(1).step_by(2)).flat_map(words).collect();
    let held = words(held);
    let missing: Vec<_> = words(typed).into_iter().filter(|word| !held.contains(word)).collect();
    !missing.is_empty() && missing.iter().all(|word| said.contains(word))
}

pub fn mismatch(field: &Control, description: &str, typed: &str) -> Error {
    let (held, typed) = (shown(field, &field.value), shown(field, typed));
    let hint = match field.max_length.filter(|&most| field.value.encode_utf16().count() >= most as usize) {
        Some(most) => format!("It takes {most} characters at most."),
        None => {
            "The field did not keep the keys. Check what it takes, and replace its value with `bsk fill`."
                .into()
        }
    };
    Error::new(Reason::FillValueMismatch, format!("{description} holds {held} after {typed} was typed"))
        .with_hint(hint)
}

#[cfg(test)]
mod tests {
    use super::ReadBack::*;
    use super::*;

    #[test]
    fn typed_text_must_be_new_in_the_field() {
        for (old, typed, held, verdict) in [
            ("", "kale", "kale", Exact),
            ("Red ", "kale", "Red kale", Exact),
            ("a c", "b", "ab c", Exact),
            ("kale", "kale", "kale", Exact),
            ("", "Ka", "Kale", Exact),
            ("", "5551234", "(555) 123-4", Reformatted),
            ("dd/mm/yyyy", "1403", "14/03/yyyy", Reformatted),
            ("", "kale", "", Mismatch),
            ("aa", "a", "aa", Mismatch),
            ("abc", "ab", "abca", Mismatch),
            ("", "a1b2", "12", Mismatch),
            ("", "12.5", "125", Mismatch),
        ] {
            let before = Control { tag: "input".into(), value: old.into(), ..Default::default() };
            assert_eq!(judge(&before, typed, held), verdict, "{old} + {typed} = {held}");
        }
    }

    #[test]
    fn a_chip_accounts_for_text_and_a_complaint_does_not() {
        assert!(went_elsewhere("ash,oak,el", "el", "+ \"ash\"\n+ @e4 button \"Remove oak\""));
        assert!(!went_elsewhere("text", "", "@changes (untrusted page text)\n+ \"Digits only\""));
    }
}
