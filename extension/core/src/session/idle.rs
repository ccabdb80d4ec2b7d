//! What ends when an agent goes quiet.

use lendtab_protocol::Millis;

const LOAN_LIMIT: Millis = Millis::minutes(5);
pub const SESSION_LIMIT: Millis = Millis::minutes(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expiry {
    Loans(Millis),
    Session(Millis),
}

/// A session chooses its own `limit`. That can shorten its loans, but only the person could lengthen one.
pub fn expiry(quiet_for: Millis, limit: Millis) -> Option<Expiry> {
    if quiet_for >= limit {
        Some(Expiry::Session(limit))
    } else {
        (quiet_for >= LOAN_LIMIT).then_some(Expiry::Loans(LOAN_LIMIT))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loans_end_first_however_long_the_session_may_idle() {
        let after = |minutes, limit| expiry(Millis::minutes(minutes), limit);
        assert_eq!(after(4, SESSION_LIMIT), None);
        assert_eq!(after(5, Millis::minutes(600)), Some(Expiry::Loans(LOAN_LIMIT)));
        assert_eq!(after(30, SESSION_LIMIT), Some(Expiry::Session(SESSION_LIMIT)));
    }
}
