//! The running account behind a session's receipt.
//!
//! A thing is either open or counted, and it is counted once, together with its fate.

#[cfg(test)]
mod tests;

use lendtab_protocol::TabId;
use lendtab_protocol::commands::{
    Leftover, Loan, Receipt, ResourceCounts, ResourceState, Takeover, UnknownAction,
};
use serde::{Deserialize, Serialize};

/// The account is stored again at every change, so each of its lists keeps only the latest.
const LIST_LENGTH: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Tab,
    Window,
    Group,
    /// A file in the browser's own downloads folder.
    Download,
}

/// Something that the browser knows by an id.
pub type Resource = (Kind, i64);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ReceiptLog {
    counted: Receipt,
    open: Vec<Resource>,
    /// The actions under way, by their numbers.
    acting: Vec<(u32, UnknownAction)>,
    actions_begun: u32,
}

fn tally(receipt: &mut Receipt, kind: Kind) -> (&mut ResourceCounts, &'static str) {
    match kind {
        Kind::Tab => (&mut receipt.tabs, "tab"),
        Kind::Window => (&mut receipt.windows, "window"),
        Kind::Group => (&mut receipt.groups, "group"),
        Kind::Download => (&mut receipt.files, "download"),
    }
}

fn push<T>(list: &mut Vec<T>, omitted: &mut u32, entry: T) {
    if list.len() == LIST_LENGTH {
        list.remove(0);
        *omitted += 1;
    }
    list.push(entry);
}

impl ReceiptLog {
    pub fn open_resources(&self) -> &[Resource] {
        &self.open
    }

    pub fn create(&mut self, thing: Resource) {
        if !self.open.contains(&thing) {
            self.open.push(thing);
        }
    }

    /// Takes out a thing that goes on as another, and says whether it was open.
    pub fn withdraw(&mut self, thing: Resource) -> bool {
        self.open.iter().position(|it| *it == thing).map(|index| self.open.remove(index)).is_some()
    }

    /// Counts an open thing. What becomes of it afterwards is not the session's doing.
    pub fn settle(&mut self, thing @ (kind, id): Resource, fate: ResourceState, detail: &str) {
        if !self.withdraw(thing) {
            return;
        }
        let (tally, name) = tally(&mut self.counted, kind);
        tally.count(fate);
        if fate != ResourceState::Closed {
            self.leave(Leftover { kind: name.into(), id: id.try_into().ok(), fate, detail: detail.into() });
        }
    }

    /// Counts a file that the client has written. Writing it again makes no second file.
    pub fn wrote(&mut self, path: &str) {
        let file =
            Leftover { kind: "file".into(), id: None, fate: ResourceState::Retained, detail: path.into() };
        if !self.counted.left.contains(&file) {
            self.counted.files.count(ResourceState::Retained);
            self.leave(file);
        }
    }

    fn leave(&mut self, leftover: Leftover) {
        push(&mut self.counted.left, &mut self.counted.omitted, leftover);
    }

    pub fn borrowed(&mut self, tab_id: TabId) {
        let Receipt { borrowed, loans, omitted, .. } = &mut self.counted;
        *borrowed += 1;
        push(loans, omitted, Loan { tab_id, returned: false, ended: None });
    }

    fn loan(&mut self, tab: TabId) -> Option<&mut Loan> {
        self.counted.loans.iter_mut().rfind(|loan| loan.tab_id == tab).filter(|loan| !loan.returned)
    }

    pub fn returned(&mut self, tab: TabId) {
        if let Some(loan) = self.loan(tab) {
            loan.returned = true;
            self.counted.returned += 1;
        }
    }

    /// `how` finishes the sentence "tab N …".
    pub fn loan_ended(&mut self, tab: TabId, how: &str) {
        self.loan(tab).into_iter().for_each(|loan| loan.ended = Some(how.into()));
    }

    pub fn rename_tab(&mut self, old: TabId, new: TabId) {
        if self.withdraw((Kind::Tab, old.into())) {
            self.create((Kind::Tab, new.into()));
        }
        self.loan(old).into_iter().for_each(|loan| loan.tab_id = new);
    }

    pub fn took_focus(&mut self, reason: String, at_ms: u64) {
        push(&mut self.counted.foreground, &mut self.counted.omitted, Takeover { at_ms, reason });
    }

    /// Notes an action before it starts, so that it is in doubt unless it is seen to end.
    pub fn begin(&mut self, action: UnknownAction) -> u32 {
        self.actions_begun += 1;
        self.acting.push((self.actions_begun, action));
        self.actions_begun
    }

    /// `doubt` gives the action's name as it is known by now, and why its outcome is unknown.
    pub fn end(&mut self, number: u32, doubt: Option<(Option<String>, String)>) {
        let Some(index) = self.acting.iter().position(|(it, _)| *it == number) else { return };
        let (_, begun) = self.acting.remove(index);
        if let Some((action, cause)) = doubt {
            let doubt = UnknownAction { action: action.unwrap_or(begun.action), cause, ..begun };
            push(&mut self.counted.unknown_actions, &mut self.counted.omitted, doubt);
        }
    }

    /// Nothing will be heard of the actions that are under way.
    pub fn interrupt(&mut self, cause: &str) {
        while let Some(&(number, _)) = self.acting.first() {
            self.end(number, Some((None, cause.into())));
        }
    }

    /// Settles all that is left, for a session that has ended.
    pub fn close(&mut self) {
        self.interrupt("the session was stopped");
        for thing in self.open.clone() {
            self.settle(thing, ResourceState::Unknown, "it was not seen to end");
        }
    }

    pub fn receipt(&self, session: &str) -> Receipt {
        let mut receipt = Receipt { session_id: session.into(), ..self.counted.clone() };
        for &(kind, _) in &self.open {
            let (tally, _) = tally(&mut receipt, kind);
            tally.count(ResourceState::Retained);
            tally.in_use += 1;
        }
        receipt
    }
}
