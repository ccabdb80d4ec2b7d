//! Telling by their numbers whether a journal has all the entries that were sent to it.

use serde_json::Value;

/// Why entries are missing, if any are. `sent` is how many a live session has sent.
pub fn unexplained(entries: &[Value], sent: Option<u64>) -> Option<String> {
    let (mut last, mut missing) = (0, 0_u64);
    let numbers = entries.iter().filter_map(|entry| entry["number"].as_u64());
    for number in numbers.chain(sent.map(|sent| sent.saturating_add(1))) {
        missing = missing.saturating_add(number.saturating_sub(last).saturating_sub(1));
        last = number.max(last);
    }
    // In a live session it is one that is being written.
    let is_torn = sent.is_none() && entries.last().is_some_and(|entry| entry["command"] == "unfinished");
    match missing + u64::from(is_torn) {
        0 => None,
        count => Some(format!(
            "the session's journal lacks {count} of its entries: the host was stopped before it wrote them, or they were deleted"
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lacks(numbers: &[u64], sent: Option<u64>) -> bool {
        let entries: Vec<_> = numbers.iter().map(|number| json!({ "number": number })).collect();
        unexplained(&entries, sent).is_some()
    }

    #[test]
    fn a_hole_anywhere_is_found() {
        assert!(
            lacks(&[2, 3], None) && lacks(&[1, 3], None) && lacks(&[1, 2], Some(3)) && lacks(&[], Some(1))
        );
        assert!(!lacks(&[1, 2], Some(2)) && !lacks(&[1, 2, 3], Some(2)) && !lacks(&[1, 1, 2], None));
        assert_eq!(unexplained(&[json!({ "command": "click" })], Some(0)), None);
        let torn = [json!({ "number": 1 }), json!({ "command": "unfinished" })];
        assert!(unexplained(&torn, None).is_some() && unexplained(&torn, Some(1)).is_none());
    }
}
