//! Refusing JSON that would not fit in memory, before any of it is built: running out would abort the process.

use lendtab_protocol::{Error, Reason, Result};

/// Above what the fullest site memory holds.
const MAX_VALUES: usize = 10_000_000;
// About what each part costs, in all the copies that a command makes of it.
const OBJECT_COST: usize = 4000;
const VALUE_COST: usize = 600;
const TEXT_BYTE_COST: usize = 12;

pub fn check(json: &str) -> Result<()> {
    let (mut objects, mut values, mut text) = (0_usize, 0_usize, 0_usize);
    let (mut in_text, mut escaped) = (false, false);
    for byte in json.bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'"' => in_text = !in_text,
            _ if in_text => (text, escaped) = (text + 1, byte == b'\\'),
            b'{' => (objects, values) = (objects + 1, values + 1),
            b'[' | b',' => values += 1,
            _ => {}
        }
    }
    if values > MAX_VALUES {
        return Err(Error::new(
            Reason::InvalidArgument,
            format!("it is over the limit of {MAX_VALUES} JSON values"),
        )
        .with_hint("Make it shorter."));
    }
    let costs = [(objects, OBJECT_COST), (values, VALUE_COST), (text, TEXT_BYTE_COST)];
    has_room(costs.iter().fold(0, |sum, (count, cost)| count.saturating_mul(*cost).saturating_add(sum)))
}

/// Asks for the memory in the one way that may be refused, and gives it back untouched.
pub fn has_room(bytes: usize) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(bytes);
    std::hint::black_box(&trial);
    granted.map_err(|_| {
        let message =
            format!("it needs about {} MiB of memory, which is over this process's limit", bytes >> 20);
        Error::new(Reason::InvalidArgument, message)
            .with_hint("Make it shorter, or allow more memory (`ulimit -v`).")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_count_against_their_limit() {
        let commas = ",".repeat(MAX_VALUES);
        assert!(check(&format!("[{commas}]")).unwrap_err().message.contains("JSON values"));
        assert!(check(&format!(r#"["\"{commas}"]"#)).is_ok());
        assert!(has_room(usize::MAX / 4).is_err());
    }
}
