//! What each of the probe's operations does to a page, so that a loan is enforced where the deed is done.

use serde_json::Value;

use super::Access;

/// These change nothing that the page can act on, or only undo what we did. Any other operation writes.
const READS: [&str; 26] = [
    "adoptStyleSheet",
    "answerDialogs",
    "bind",
    "capture",
    "captureAndWatch",
    "discardFiles",
    "endPose",
    "inPlainSight",
    "maskAttributes",
    "mayLeave",
    "nextFrame",
    "outerHtml",
    "override",
    "pageMode",
    "pageSecrets",
    "pageTimings",
    "pulse",
    "pulseAndCapture",
    "readControl",
    "recordPerson",
    "removeRing",
    "shieldKeys",
    "stopWatching",
    "takeRecords",
    "viewport",
    "watchReaction",
];

impl Access {
    /// Scrolling writes: a list may mark as read whatever comes into view.
    pub fn of_operation(operation: &str, request: &str) -> Self {
        let request = || crate::json::parse::<Value>(request).unwrap_or_default();
        match operation {
            "evaluate" => Self::Script,
            "aim" if request()["need"] == "Position" => Self::Read,
            "pose" if request().get("row") == Some(&Value::Null) => Self::Read,
            "highlight" if request()["reveal"] == false => Self::Read,
            _ if READS.contains(&operation) => Self::Read,
            _ => Self::Write,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_scrolls_or_is_unknown_writes() {
        for (operation, request, deed) in [
            ("aim", r#"{"need":"Position"}"#, Access::Read),
            ("aim", r#"{"need":"Sight"}"#, Access::Write),
            ("pose", r#"{"row":null}"#, Access::Read),
            ("pose", r#"{"row":0}"#, Access::Write),
            ("pose", "", Access::Write),
            ("highlight", r#"{"reveal":true}"#, Access::Write),
            ("capture", "{}", Access::Read),
            ("addedTomorrow", "null", Access::Write),
        ] {
            assert_eq!(Access::of_operation(operation, request), deed, "{operation} {request}");
        }
    }
}
