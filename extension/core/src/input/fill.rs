//! Whether a field can take a value, and whether it did.

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result};

use super::control::{Control, Kind};

/// The longest value that `fill` takes, in bytes.
pub const MAX_VALUE_BYTES: usize = 4 << 20;

/// Refuses a value that the field cannot hold, before its old one is lost. `field.trial` is for `value`.
pub fn check(field: &Control, description: &str, value: &str) -> Result<()> {
    let kind = field.kind();
    if !kind.takes_text() && !matches!(kind, Kind::Picker | Kind::Range) {
        return Err(Error::new(Reason::TargetNotFillable, format!("{description} takes no text")));
    }
    if field.read_only {
        return Err(Error::new(Reason::TargetNotFillable, format!("{description} is read-only"))
            .with_hint("Click it: it may open a picker."));
    }
    let refuse = |format: &str| {
        let message = format!("{description} cannot hold {}", shown(field, value));
        Err(Error::new(Reason::FillValueMismatch, message).with_hint(format!("It takes {format}.")))
    };
    if let Some(most) =
        field.max_length.filter(|&most| kind.takes_text() && value.encode_utf16().count() > most as usize)
    {
        return refuse(&format!("{most} characters at most"));
    }
    let format = match (field.input_type.as_str(), field.trial.as_deref()) {
        _ if kind == Kind::TextInput && value.contains('\n') => "one line",
        (_, None) => return Ok(()),
        (_, Some(kept)) if kind == Kind::TextInput || judge(kind, value, kept) != ReadBack::Mismatch => {
            return Ok(());
        }
        ("date", _) => "YYYY-MM-DD",
        ("time", _) => "HH:MM, in 24 hours",
        ("datetime-local", _) => "YYYY-MM-DDTHH:MM",
        ("month", _) => "YYYY-MM",
        ("week", _) => "YYYY-Www",
        ("color", _) => "#rrggbb",
        ("range", _) => "a number in its range, on one of its steps",
        _ => "a number",
    };
    refuse(format)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadBack {
    Exact,
    /// The same value, as a mask or the browser writes it.
    Reformatted,
    Mismatch,
}

pub fn judge(kind: Kind, wanted: &str, held: &str) -> ReadBack {
    let same = match kind {
        _ if wanted == held => return ReadBack::Exact,
        // Editors keep runs of spaces as no-break spaces.
        Kind::Editor if wanted.replace('\u{a0}', " ") == held.replace('\u{a0}', " ") => {
            return ReadBack::Exact;
        }
        Kind::Editor | Kind::TextArea => false,
        Kind::Picker => {
            held.eq_ignore_ascii_case(&wanted.replace(' ', "T")) || wanted.strip_suffix(":00") == Some(held)
        }
        Kind::Number | Kind::Range => wanted.parse::<f64>().is_ok_and(|number| held.parse() == Ok(number)),
        _ => is_masked(wanted, held),
    };
    if same { ReadBack::Reformatted } else { ReadBack::Mismatch }
}

fn is_masked(wanted: &str, held: &str) -> bool {
    let keep =
        |text: &str, kept: fn(&char) -> bool| text.chars().filter(kept).collect::<String>().to_lowercase();
    if let Ok(number) = wanted.parse::<f64>() {
        if keep(held, |c| c.is_ascii_digit() || ".-".contains(*c)).parse() == Ok(number) {
            return true;
        }
        // Without its point or sign it is another number.
        if wanted.contains(['.', '-']) {
            return false;
        }
    }
    let (wanted_core, held_core) =
        (keep(wanted, |c| c.is_alphanumeric()), keep(held, |c| c.is_alphanumeric()));
    let country_code =
        held_core.strip_suffix(&wanted_core).filter(|_| held.starts_with('+') && !wanted_core.is_empty());
    let only_lost_characters = !wanted_core.bytes().all(|b| b.is_ascii_digit())
        && held.chars().count() < wanted.trim().chars().count();
    let emptied = wanted_core.is_empty() && !wanted.trim().is_empty();
    (wanted_core == held_core && !only_lost_characters && !emptied)
        || country_code.is_some_and(|code| code.len() <= 3)
}

pub fn mismatch(field: &Control, description: &str, wanted: &str) -> Error {
    let message = format!("{description} holds {}, not {}", shown(field, &field.value), shown(field, wanted));
    Error::new(Reason::FillValueMismatch, message)
}

/// A value for a message.
pub(super) fn shown(field: &Control, value: &str) -> String {
    if field.secret {
        format!("{} secret characters", value.chars().count())
    } else {
        quote(&shorten(value, 200))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_may_reformat_but_not_change_a_value() {
        let judged = |(wanted, held)| judge(Kind::TextInput, wanted, held);
        for pair in [
            ("5551234567", "(555) 123-4567"),
            ("5551234567", "+1 555 123 4567"),
            ("1234.5", "$1,234.50"),
            ("ab1", "AB1"),
            ("", "(___)"),
        ] {
            assert_eq!(judged(pair), ReadBack::Reformatted, "{pair:?}");
        }
        for pair in [
            ("abcdef", "abc"),
            ("new", "oldnew"),
            ("12.5", "125"),
            ("-5", "5"),
            ("a@b.c", "abc"),
            ("?!", ""),
            ("x", ""),
        ] {
            assert_eq!(judged(pair), ReadBack::Mismatch, "{pair:?}");
        }
    }

    #[test]
    fn indentation_counts_in_an_editor() {
        assert_eq!(judge(Kind::Editor, "a\n  b", "a\n\u{a0} b"), ReadBack::Exact);
        assert_eq!(judge(Kind::Editor, "a\n  b", "a\n    b"), ReadBack::Mismatch);
    }

    #[test]
    fn a_bad_date_is_refused_with_the_format_and_a_secret_is_not_echoed() {
        let date = Control {
            tag: "input".into(),
            input_type: "date".into(),
            trial: Some(String::new()),
            ..Default::default()
        };
        assert_eq!(check(&date, "it", "25/12/2026").unwrap_err().hint(), "It takes YYYY-MM-DD.");
        let password = Control { secret: true, value: "hunter".into(), ..Default::default() };
        assert!(!mismatch(&password, "it", "hunter2").message.contains("hunter"));
    }
}
