//! One line of `bsk doctor`.

use std::fmt;
use std::path::PathBuf;

use lendtab_protocol::text::one_line;
use serde::Serialize;

use crate::Registration;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    /// Something optional is off.
    Warn,
    Fail,
    /// It could not be checked.
    Na,
}

/// A fix that loses nothing and takes nothing from another install.
#[derive(Debug, Clone, PartialEq)]
pub enum Repair {
    /// Write the host and the extension again.
    Reinstall,
    Register(Registration),
    /// Drop the manifest of a profile that has been deleted from the record.
    Forget(PathBuf),
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub name: &'static str,
    /// False only for a failure.
    pub ok: bool,
    pub status: Status,
    pub detail: String,
    pub hint: Option<String>,
    /// Whether `--fix` has just made it right.
    pub fixed: bool,
    #[serde(skip)]
    pub repair: Option<Repair>,
}

impl Finding {
    pub fn new(name: &'static str, status: Status, detail: impl AsRef<str>) -> Self {
        let detail = one_line(detail.as_ref());
        Self { name, ok: status != Status::Fail, status, detail, hint: None, fixed: false, repair: None }
    }

    pub fn ok(name: &'static str, detail: impl AsRef<str>) -> Self {
        Self::new(name, Status::Ok, detail)
    }

    pub fn warn(name: &'static str, detail: impl AsRef<str>, hint: impl AsRef<str>) -> Self {
        Self::new(name, Status::Warn, detail).with_hint(hint)
    }

    pub fn fail(name: &'static str, detail: impl AsRef<str>, hint: impl AsRef<str>) -> Self {
        Self::new(name, Status::Fail, detail).with_hint(hint)
    }

    pub(super) fn with_hint(self, hint: impl AsRef<str>) -> Self {
        Self { hint: Some(one_line(hint.as_ref())), ..self }
    }

    pub(super) fn repairable(
        name: &'static str,
        status: Status,
        detail: impl AsRef<str>,
        repair: Repair,
    ) -> Self {
        Self { repair: Some(repair), ..Self::new(name, status, detail).with_hint("Run `bsk doctor --fix`.") }
    }
}

/// What keeps one browser away is a failure only while no other has connected.
pub(super) fn blocker_status(connected: bool) -> Status {
    if connected { Status::Warn } else { Status::Fail }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mark = match self.status {
            Status::Ok if self.fixed => "fixed",
            Status::Ok => "ok",
            Status::Warn => "warn",
            Status::Fail => "FAIL",
            Status::Na => "n/a",
        };
        write!(f, "{mark:5} {:12} {}", self.name, self.detail)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n{:18} fix: {hint}", ""))
    }
}
