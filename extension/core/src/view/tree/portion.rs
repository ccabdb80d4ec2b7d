//! How much of a long list the page holds, and the words for that.

use std::fmt;

use super::page::{NodeId, Page};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Total {
    Stated(usize),
    /// Reckoned from the room that is kept for the rest.
    About(usize),
    Unknown,
}

/// Reads as `21 of 500`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Share(pub usize, pub Total);

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self(drawn, Total::Stated(total)) => write!(f, "{drawn} of {total}"),
            Self(drawn, Total::About(total)) => write!(f, "{drawn} of about {total}"),
            Self(drawn, Total::Unknown) => write!(f, "{drawn} of an unknown number of"),
        }
    }
}

/// What is there of a list that lacks rows, columns or both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Portion {
    pub is_table: bool,
    pub rows: Option<Share>,
    pub columns: Option<Share>,
}

impl fmt::Display for Portion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [(self.rows, "rows"), (self.columns, "columns")];
        let parts = parts.iter().filter_map(|(share, what)| Some(format!("{} {what}", (*share)?)));
        f.write_str(&parts.collect::<Vec<_>>().join(" and "))
    }
}

/// A page may have any number.
const MAX_NAMED: usize = 5;

impl Page {
    /// The lists in `root`, or in the page, of which only a part is there.
    pub fn partial_lists(&self, root: Option<NodeId>) -> Vec<NodeId> {
        let root = root.unwrap_or(NodeId::ROOT);
        let is_most_of =
            |list| self.contains(list, root) && self.text(root).len() * 2 > self.text(list).len();
        self.portions.keys().copied().filter(|&list| self.contains(root, list) || is_most_of(list)).collect()
    }

    /// Such as `e5 holds only 21 of 500 rows`.
    pub fn shortfall(&self, list: NodeId) -> Option<String> {
        Some(format!("e{} holds only {}", self.ref_of(list).unwrap_or_default(), self.portions.get(&list)?))
    }

    /// The same with the command that reads all of it.
    pub fn portion_warning(&self, list: NodeId) -> Option<String> {
        let table = if self.portions.get(&list)?.is_table { " --table" } else { "" };
        let (shortfall, reference) = (self.shortfall(list)?, self.ref_of(list).unwrap_or_default());
        Some(format!("{shortfall}: `bsk read{table} --all e{reference}` gives all"))
    }

    pub fn portion_warnings(&self, root: Option<NodeId>) -> Vec<String> {
        self.partial_lists(root)
            .into_iter()
            .take(MAX_NAMED)
            .filter_map(|list| self.portion_warning(list))
            .collect()
    }

    /// What a search of the page as it is has left out.
    pub fn unsearched(&self) -> Option<String> {
        let lists = self.portions.keys().take(MAX_NAMED).filter_map(|&list| self.shortfall(list));
        Some(lists.collect::<Vec<_>>().join(", and ")).filter(|words| !words.is_empty())
    }
}
