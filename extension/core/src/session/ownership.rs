//! Who may use a session. Owners keep agents from each other's work by mistake; tenants keep them apart for good.

use lendtab_protocol::text::{age, quote, shorten};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Reason, Result};

use crate::session::registry::{Registry, Session, no_session};

const MAX_NAME_CHARS: usize = 40;
const MAX_OWNER_CHARS: usize = 80;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    Granted,
    /// The caller asks to take the session from its owner.
    Takeover,
}

impl Session {
    /// Another tenant's session does not exist, as far as the caller can tell.
    pub fn is_visible_to(&self, caller: &Scope) -> bool {
        self.tenant == caller.tenant
    }
}

impl Registry {
    pub fn admit(&self, id: &str, caller: &Scope, now_ms: u64) -> Result<Admission> {
        let session =
            self.session(id).ok().filter(|it| it.is_visible_to(caller)).ok_or_else(|| no_session(id))?;
        match &session.owner {
            None => Ok(Admission::Granted),
            owner if *owner == caller.owner => Ok(Admission::Granted),
            Some(_) if caller.takeover => Ok(Admission::Takeover),
            Some(owner) => {
                let age_secs = now_ms.saturating_sub(session.created_at_ms) / 1000;
                let message =
                    format!("session {id} belongs to {}, who started it {} ago", quote(owner), age(age_secs));
                Err(Error::new(Reason::SessionOwnedByAnotherThread, message)
                    .with_data("owner", owner)
                    .with_data("age_secs", age_secs))
            }
        }
    }
}

/// A name becomes an id in shells, URLs and file names, so it is kept plain.
pub fn check_name(name: &str) -> Result<()> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if plain && name.len() <= MAX_NAME_CHARS && name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err(Error::new(Reason::InvalidArgument, format!("{} cannot name a session", quote(&shorten(name, 60))))
        .with_hint(format!("Use up to {MAX_NAME_CHARS} letters, digits, - _ and ., such as wiki-fix.")))
}

pub fn check_owner(owner: Option<&str>) -> Result<()> {
    match owner.filter(|owner| owner.chars().count() > MAX_OWNER_CHARS) {
        Some(_) => Err(Error::new(
            Reason::InvalidArgument,
            format!("an owner may have {MAX_OWNER_CHARS} characters at most"),
        )),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pairing_of_owner_and_tenant() {
        let labels = [None, Some("a".to_owned()), Some("b".to_owned())];
        let pairs =
            || labels.iter().flat_map(|one| labels.iter().map(move |other| (one.clone(), other.clone())));
        for (owner, tenant) in pairs() {
            let mut registry = Registry::default();
            let mut session = Session::new("s".into(), None, 0);
            (session.owner, session.tenant) = (owner.clone(), tenant.clone());
            registry.add_session(session);
            for ((asker, from), takeover) in pairs().flat_map(|pair| [(pair.clone(), false), (pair, true)]) {
                let expected = match () {
                    () if from != tenant => Err(Reason::SessionNotFound),
                    () if owner.is_none() || owner == asker => Ok(Admission::Granted),
                    () if takeover => Ok(Admission::Takeover),
                    () => Err(Reason::SessionOwnedByAnotherThread),
                };
                let caller = Scope { owner: asker, tenant: from, takeover, ..Default::default() };
                assert_eq!(registry.admit("s", &caller, 0).map_err(|error| error.reason), expected);
            }
        }
    }

    #[test]
    fn a_name_is_safe_as_an_argument_and_as_a_file_name() {
        assert!(check_name("wiki-fix_2.1").is_ok());
        for name in ["", "-x", "..", "a/b", "a b", "é", &"a".repeat(41)] {
            assert!(check_name(name).is_err(), "{name}");
        }
    }
}
