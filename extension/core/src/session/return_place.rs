//! Where a borrowed tab belongs.

use lendtab_protocol::{TabId, WindowId};
use serde::{Deserialize, Serialize};

/// Firefox makes one from the time in microseconds.
pub type GroupId = i64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReturnPlace {
    pub window: WindowId,
    /// While on loan, this counts the window's other lent tabs as present, so that any order of return works.
    pub index: u32,
    pub pinned: bool,
    pub active: bool,
    pub auto_discardable: bool,
    pub group: Option<Group>,
    /// The other half of its split view.
    #[serde(default)]
    pub split_with: Option<TabId>,
}

/// Enough to make a tab group again: Chrome destroys one that loses its last tab.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub id: GroupId,
    #[serde(default)]
    pub title: String,
    pub color: String,
    pub collapsed: bool,
}

impl ReturnPlace {
    /// Turns a position in the tab strip into one that counts the `lent` tabs.
    pub(crate) fn count_in<'a>(&mut self, lent: impl Iterator<Item = &'a Self>) {
        let mut gaps: Vec<_> =
            lent.filter(|home| home.window == self.window).map(|home| home.index).collect();
        gaps.sort_unstable();
        for gap in gaps {
            self.index += u32::from(gap <= self.index);
        }
    }

    /// The reverse of [`Self::count_in`].
    pub(crate) fn count_out<'a>(&mut self, lent: impl Iterator<Item = &'a Self>) {
        let gaps = lent.filter(|home| home.window == self.window && home.index < self.index).count();
        self.index = self.index.saturating_sub(gaps as u32);
    }
}
