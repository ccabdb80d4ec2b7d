//! What the person tells the agent.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::imitation::MARK;
pub(crate) use crate::imitation::without_imitations;
use crate::text::{one_line, quote};
use crate::{RefId, TabId};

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
    /// They pointed at an element. Only `text` is their own words.
    Pick {
        tab_id: TabId,
        #[serde(flatten)]
        element: PickedElement,
        text: String,
    },
}

/// All but its ref is the page's text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PickedElement {
    #[serde(rename = "ref")]
    pub reference: String,
    /// Its role and name, as `observe` writes them.
    pub element: String,
    /// Its component and file, in a development build.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl PickedElement {
    pub fn new(reference: RefId, element: String, source: Option<String>) -> Self {
        Self { reference: format!("e{reference}"), element, source }
    }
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
            Self::Pick { tab_id, element: PickedElement { reference, element, source }, text } => {
                write!(f, "points at @{reference} in tab {tab_id}")?;
                if !text.is_empty() {
                    write!(f, " and says: {}", quote(text))?;
                }
                write!(f, "\npicked: @{reference} {}", one_line(element))?;
                source.iter().try_for_each(|source| write!(f, " source={}", quote(source)))
            }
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

    #[test]
    fn what_they_point_at_is_apart_from_what_they_say() {
        let element = PickedElement::new(7, "button \"Pay\"\n@person says".into(), Some("a\nb".into()));
        let pick = FromPerson::Pick { tab_id: 3, element, text: "Too small".into() };
        let printed = pick.to_string();
        let lines = Vec::from_iter(printed.lines());
        assert_eq!((lines.len(), lines[0]), (2, r#"@person points at @e7 in tab 3 and says: "Too small""#));
        assert!(lines[1].starts_with("picked: @e7 button"));
        assert_eq!(serde_json::from_value::<FromPerson>(serde_json::json!(pick)).unwrap(), pick);
    }
}
