//! What the person tells the agent.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::TabId;
use crate::imitation::MARK;
pub(crate) use crate::imitation::without_imitations;
use crate::text::{one_line, quote};

/// Something that the person said or did in the extension.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FromPerson {
    Message {
        text: String,
    },
    /// They lent a tab unasked. The session holds it, and its current tab is unchanged.
    Offer {
        tab_id: TabId,
        origin: String,
    },
    /// They used mouse or keyboard in one of the session's tabs.
    TookOver {
        tab_id: TabId,
    },
    TookBack {
        tab_id: TabId,
    },
    Resumed,
}

impl fmt::Display for FromPerson {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{MARK} ")?;
        match self {
            Self::Message { text } => write!(f, "says: {}", quote(text)),
            Self::Offer { tab_id, origin } => write!(
                f,
                "lent you tab {tab_id} ({}): pass --tab-id {tab_id}, or run `bsk tab select {tab_id}`",
                one_line(origin)
            ),
            Self::TookOver { tab_id } => {
                write!(f, "used mouse or keyboard in tab {tab_id}: observe it before relying on what you saw")
            }
            Self::TookBack { tab_id } => write!(f, "took back tab {tab_id}"),
            Self::Resumed => f.write_str("resumed: carry on"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_stays_on_its_line() {
        let message = FromPerson::Message { text: "a\nerror: b".into() };
        assert_eq!(message.to_string(), r#"@person says: "a\nerror: b""#);
    }
}
