//! Marks that say a journal has lost entries.
//!
//! A mark is an empty file whose name says it all, since a full disk usually has room for a name. It lies beside
//! the sockets, where a host that runs at all could write.

use std::fs::{self, OpenOptions};
use std::io;
use std::time::Duration;

use lendtab_protocol::wire::JournalId;
use serde::{Deserialize, Serialize};

use crate::Home;

const SUFFIX: &str = ".lost";
const MAX_MARKS: usize = 1000;

/// A journal that lacks entries.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loss {
    pub session: String,
    pub created_at_ms: u64,
    pub tenant: Option<String>,
    /// The system's number for the cause, or 0.
    pub code: i32,
}

impl Loss {
    pub(super) fn of(id: &JournalId, cause: &io::Error) -> Self {
        let JournalId { session, created_at_ms, tenant } = id.clone();
        let code = cause.raw_os_error().unwrap_or_default();
        Self { session, created_at_ms: created_at_ms.unwrap_or_default(), tenant, code }
    }

    pub fn cause(&self) -> String {
        match self.code {
            0 => "it or its folder is a link, or not what it should be".into(),
            code => io::Error::from_raw_os_error(code).to_string(),
        }
    }

    /// As a trace's `incomplete` says it.
    pub fn why(&self) -> String {
        format!("the session's journal could not be written: {}", self.cause())
    }

    pub(super) fn is_of(&self, id: &JournalId) -> bool {
        (&self.session, &self.tenant) == (&id.session, &id.tenant)
            && id.created_at_ms.is_none_or(|created| created == self.created_at_ms)
    }

    pub(super) fn mark(&self, home: &Home) -> io::Result<()> {
        let Self { session, created_at_ms, tenant, code } = self;
        let tenant = tenant.as_deref().unwrap_or_default();
        if !is_plain(session) || !is_plain(tenant) {
            return Err(io::ErrorKind::InvalidFilename.into());
        }
        let name = format!("{session}@{created_at_ms:015}@{tenant}@{code}{SUFFIX}");
        let mut options = OpenOptions::new();
        // Truncating renews its time.
        home.run_folder().create()?.file(&name, options.write(true).create(true).truncate(true)).map(drop)
    }

    fn parse(name: &str) -> Option<Self> {
        let parts: Vec<_> = name.strip_suffix(SUFFIX)?.split('@').collect();
        let [session, created, tenant, code] = parts[..] else { return None };
        let tenant = (!tenant.is_empty()).then(|| tenant.into());
        Some(Self {
            session: session.into(),
            created_at_ms: created.parse().ok()?,
            tenant,
            code: code.parse().ok()?,
        })
    }
}

pub(super) fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// The losses that were marked within this time, the latest first.
pub(super) fn marked(home: &Home, within: Duration) -> Vec<Loss> {
    let recent = by_age(home).into_iter().filter(|(age, _)| *age <= within);
    recent.filter_map(|(_, name)| Loss::parse(&name)).collect()
}

pub(super) fn prune(home: &Home, max_age: Duration) {
    let Ok(folder) = home.run_folder().open() else { return };
    for (index, (age, name)) in by_age(home).into_iter().enumerate() {
        if age > max_age || index >= MAX_MARKS {
            _ = fs::remove_file(folder.entry(&name));
        }
    }
}

fn by_age(home: &Home) -> Vec<(Duration, String)> {
    let Ok(folder) = home.run_folder().open() else { return Vec::new() };
    let dated = |name: String| {
        let modified = fs::symlink_metadata(folder.entry(&name)).ok()?.modified().ok()?;
        Some((modified.elapsed().unwrap_or_default(), name))
    };
    let mut marks: Vec<_> = folder.names(SUFFIX).unwrap_or_default().into_iter().filter_map(dated).collect();
    marks.sort();
    marks
}
