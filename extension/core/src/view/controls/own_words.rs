//! What a clickable row says apart from the controls in it.

use crate::view::text::tidy::tidy;
use crate::view::tree::label::{Label, OwnWords};
use crate::view::tree::page::{ControlKind, NodeId, Page};

/// Keeps the cost per control constant.
const MAX_PARTS: usize = 16;

impl Page {
    /// `labels` are those of every control, in reading order.
    pub(super) fn add_own_words(&self, labels: &mut [(NodeId, Label)]) {
        for index in 0..labels.len() {
            let (id, label) = &labels[index];
            let node = self.node(*id);
            let is_box = matches!(node.control, Some(ControlKind::Clickable | ControlKind::Draggable));
            if is_box && node.holds_control && !label.name.ends_with('…') && !self.has_aria_name(*id) {
                let parts = labels[index + 1..].iter().take_while(|part| self.contains(*id, part.0));
                let parts = parts.take(MAX_PARTS).filter(|(part, label)| self.lends_name(*part, label));
                labels[index].1.own_words = without(&label.name, parts.map(|(_, part)| part.name.as_str()));
            }
        }
    }

    /// Whether its name is in that of a box round it only because it is in the box.
    fn lends_name(&self, id: NodeId, label: &Label) -> bool {
        match label.role {
            _ if label.name.is_empty() => false,
            "button" | "link" => true,
            // A checkbox is named after its row, and not the other way round.
            role => role == "clickable" && tidy(self.text(id)) == label.name,
        }
    }
}

/// `name` with a gap for each part that it holds just once. None if that leaves it whole, or without words.
fn without<'a>(name: &str, parts: impl Iterator<Item = &'a str>) -> Option<Box<OwnWords>> {
    let (mut kept, mut from, mut first_part) = (Vec::new(), 0, None);
    for part in parts {
        let is_whole = |&at: &usize| {
            !name[..at].ends_with(char::is_alphanumeric)
                && !name[at + part.len()..].starts_with(char::is_alphanumeric)
        };
        let mut places = name.match_indices(part).map(|(at, _)| at).filter(is_whole);
        if let Some(at) = places.next().filter(|&at| at >= from && places.next().is_none()) {
            kept.push(name[from..at].trim());
            from = at + part.len();
            first_part.get_or_insert(part);
        }
    }
    kept.push(name[from..].trim());
    kept.retain(|piece| !piece.is_empty());
    let text = Some(kept.join(" … ")).filter(|text| text.contains(char::is_alphabetic))?;
    Some(Box::new(OwnWords { text, first_part: first_part?.into() }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_surely_a_part_is_left_out() {
        let own = |name, parts: &[&str]| without(name, parts.iter().copied()).map(|own| own.text);
        assert_eq!(own("tally.txt Remove Copy link", &["Remove", "Copy link"]).unwrap(), "tally.txt");
        assert_eq!(own("Ann replied to Slugs today", &["Slugs"]).unwrap(), "Ann replied to … today");
        assert_eq!(own("Editor notes Edit", &["Edit"]).unwrap(), "Editor notes");
        assert_eq!(own("Delete old files Delete", &["Delete"]), None);
        assert_eq!(own("Slugs 3", &["Slugs"]), None);
    }
}
