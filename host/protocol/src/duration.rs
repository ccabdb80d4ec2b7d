use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A length of time: an integer with `ms`, `s` or `m`. A bare number is milliseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Millis(pub u64);

impl Millis {
    /// Well inside the 32 bits that a browser timer holds.
    const MAX: Self = Self::minutes(24 * 60);

    pub const fn seconds(count: u64) -> Self {
        Self(count * 1000)
    }

    pub const fn minutes(count: u64) -> Self {
        Self::seconds(count * 60)
    }

    /// Parses like [`FromStr`] and refuses zero, for timeouts.
    pub fn positive(text: &str) -> Result<Self, String> {
        match text.parse()? {
            Self(0) => Err("must be longer than zero".into()),
            length => Ok(length),
        }
    }
}

impl FromStr for Millis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let scale = match unit {
            "" | "ms" => Some(1),
            "s" => Some(1000),
            "m" => Some(60_000),
            _ => None,
        };
        let (Some(scale), false) = (scale, digits.is_empty()) else {
            return Err("expected a whole number with ms, s or m, such as 500ms or 30s".into());
        };
        let length = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(scale)).map(Self);
        length.filter(|length| *length <= Self::MAX).ok_or_else(|| format!("must be at most {}", Self::MAX))
    }
}

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            ms if ms >= 120_000 && ms % 60_000 == 0 => write!(f, "{}m", ms / 60_000),
            ms if ms > 0 && ms % 1000 == 0 => write!(f, "{}s", ms / 1000),
            ms => write!(f, "{ms}ms"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_unit_and_what_it_prints() {
        for (text, ms) in [("250", 250), ("250ms", 250), ("3s", 3000), ("5m", 300_000), ("0", 0)] {
            assert_eq!(text.parse(), Ok(Millis(ms)));
            assert_eq!(Millis(ms).to_string().parse(), Ok(Millis(ms)));
        }
    }

    #[test]
    fn refuses_the_rest() {
        for text in ["", "s", "1.5s", "-1", "2h", "1441m", "99999999999999999999m"] {
            assert!(text.parse::<Millis>().is_err(), "{text}");
        }
        assert!(Millis::positive("0s").is_err());
    }
}
