//! What the person has decided for this browser profile.

use std::collections::{BTreeMap, BTreeSet};

use lendtab_protocol::text::one_line;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::access::sites::Site;

const VERSION: u64 = 1;
pub const MAX_LABEL_CHARS: usize = 40;
/// Each may cost one of the browser's 1,000 network rules with a pattern.
pub const MAX_RULES: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub borrow_confirmation: bool,
    /// Origins whose tabs are lent without asking, and on which terms.
    pub always_lent: BTreeMap<String, Grant>,
    pub human_help: bool,
    pub scripts: bool,
    /// Ask before a control is used that looks like paying, sending or deleting.
    #[serde(default)]
    pub confirm_risky: bool,
    pub label: String,
    /// One Agent Window for all sessions, with a tab group each.
    #[serde(default)]
    pub shared_window: bool,
    /// Windows and downloads need not wait for an idle person, in a browser where they take the keyboard.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub opens_at_once: bool,
    pub site_rules: BTreeMap<Site, Rule>,
    /// Ask before an agent uses a site that is neither in `allowed_sites` nor on this machine.
    #[serde(default)]
    pub ask_unlisted: bool,
    #[serde(default)]
    pub allowed_sites: BTreeSet<Site>,
    /// The person has put the popup's first-run advice away.
    #[serde(default)]
    pub first_run_done: bool,
    /// The stored settings are damaged, or from a newer release. They stay as they are until a reset.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unreadable: bool,
}

/// What a loan allows on one site.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub read_only: bool,
    pub scripts: bool,
}

impl Grant {
    pub fn words(self) -> &'static str {
        match self {
            Self { read_only: true, .. } => "Read only",
            Self { scripts: true, .. } => "Read, act and run scripts",
            _ => "Read and act",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    AskFirst,
    Blocked,
}

/// One edit, so that two open pages never undo each other's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Change {
    BorrowConfirmation(bool),
    AlwaysLend(String, Option<Grant>),
    HumanHelp(bool),
    Scripts(bool),
    ConfirmRisky(bool),
    Label(String),
    SharedWindow(bool),
    OpensAtOnce(bool),
    SiteRule(Site, Option<Rule>),
    AskUnlisted(bool),
    AllowSite(Site, bool),
    FirstRunDone,
    /// Leaves unreadable settings behind, keeping what could be read of them.
    Reset,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            borrow_confirmation: true,
            always_lent: BTreeMap::new(),
            human_help: true,
            scripts: true,
            confirm_risky: false,
            label: String::new(),
            shared_window: false,
            opens_at_once: false,
            site_rules: BTreeMap::new(),
            ask_unlisted: false,
            allowed_sites: BTreeSet::new(),
            first_run_done: false,
            unreadable: false,
        }
    }
}

impl Settings {
    pub fn from_stored(stored: &Value) -> Self {
        let readable = Self::deserialize(stored).ok().filter(|_| stored["version"] == VERSION);
        readable.unwrap_or_else(|| Self::salvage(stored))
    }

    /// Grants nothing, and keeps each restriction that can still be made out.
    fn salvage(stored: &Value) -> Self {
        let rules = stored["site_rules"].as_object().into_iter().flatten();
        let rule = |(site, rule): (&String, &Value)| {
            Some((Site::parse(site)?, Rule::deserialize(rule).unwrap_or(Rule::Blocked)))
        };
        Self {
            human_help: false,
            scripts: false,
            confirm_risky: stored["confirm_risky"] == true,
            ask_unlisted: stored["ask_unlisted"] == true,
            label: tidy_label(stored["label"].as_str().unwrap_or_default()),
            site_rules: rules.filter_map(rule).take(MAX_RULES).collect(),
            unreadable: true,
            ..Self::default()
        }
    }

    pub fn to_stored(&self) -> Value {
        let mut stored = json!(self);
        stored["version"] = VERSION.into();
        stored
    }

    pub fn has_room_for(&self, change: &Change) -> bool {
        match change {
            Change::SiteRule(site, Some(_)) => {
                self.site_rules.len() < MAX_RULES || self.site_rules.contains_key(site)
            }
            Change::AllowSite(_, true) => self.allowed_sites.len() < MAX_RULES,
            _ => true,
        }
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Reset if self.unreadable => {
                let Self { label, site_rules, confirm_risky, ask_unlisted, .. } = std::mem::take(self);
                *self = Self { label, site_rules, confirm_risky, ask_unlisted, ..Self::default() };
            }
            _ if self.unreadable || !self.has_room_for(&change) => {}
            Change::BorrowConfirmation(on) => self.borrow_confirmation = on,
            Change::AlwaysLend(origin, Some(grant)) => _ = self.always_lent.insert(origin, grant),
            Change::AlwaysLend(origin, None) => _ = self.always_lent.remove(&origin),
            Change::HumanHelp(on) => self.human_help = on,
            Change::Scripts(on) => self.scripts = on,
            Change::ConfirmRisky(on) => self.confirm_risky = on,
            Change::SharedWindow(on) => self.shared_window = on,
            Change::OpensAtOnce(on) => self.opens_at_once = on,
            Change::Label(label) => self.label = tidy_label(&label),
            Change::SiteRule(site, Some(rule)) => _ = self.site_rules.insert(site, rule),
            Change::SiteRule(site, None) => _ = self.site_rules.remove(&site),
            Change::AskUnlisted(on) => self.ask_unlisted = on,
            Change::AllowSite(site, true) => _ = self.allowed_sites.insert(site),
            Change::AllowSite(site, false) => _ = self.allowed_sites.remove(&site),
            Change::FirstRunDone => self.first_run_done = true,
            Change::Reset => {}
        }
    }

    /// The terms on which a tab of this origin is lent with no question, if it is.
    pub fn standing_grant(&self, origin: &str) -> Option<Grant> {
        self.always_lent.get(origin).copied().or((!self.borrow_confirmation).then(Grant::default))
    }
}

fn tidy_label(label: &str) -> String {
    one_line(label).trim().chars().take(MAX_LABEL_CHARS).collect::<String>().trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(name: &str) -> Site {
        Site::parse(name).unwrap()
    }

    fn generous() -> Settings {
        let mut settings = Settings::default();
        settings.apply(Change::BorrowConfirmation(false));
        settings.apply(Change::AlwaysLend("https://a.test".into(), Some(Grant::default())));
        settings.apply(Change::Label(" Work\n".into()));
        settings.apply(Change::SiteRule(site("bank.test"), Some(Rule::Blocked)));
        settings
    }

    #[test]
    fn settings_read_back_as_they_were_stored() {
        assert_eq!(Settings::from_stored(&generous().to_stored()), generous());
        assert_eq!(generous().label, "Work");
    }

    #[test]
    fn the_first_releases_settings_open_whole() {
        let stored = json!({
            "version": 1, "borrow_confirmation": false, "human_help": true, "scripts": true, "label": "Work",
            "always_lent": { "https://a.test": { "read_only": false, "scripts": false } },
            "confirm_risky": false, "shared_window": false, "site_rules": { "bank.test": "blocked" },
        });
        assert_eq!(Settings::from_stored(&stored), generous());
    }

    #[test]
    fn damage_to_any_field_grants_nothing_and_takes_no_edit() {
        let stored = generous().to_stored();
        let damaged = stored.as_object().unwrap().keys().map(|key| {
            let mut damaged = stored.clone();
            damaged[key] = json!(2);
            damaged
        });
        for stored in damaged.chain([json!(null), json!("text"), json!([])]) {
            let mut settings = Settings::from_stored(&stored);
            settings.apply(Change::Scripts(true));
            assert!(settings.unreadable && !settings.scripts && !settings.human_help, "{stored}");
            assert_eq!(settings.standing_grant("https://a.test"), None);
        }
    }

    #[test]
    fn a_reset_keeps_the_label_and_rules_of_a_newer_release() {
        let stored = json!({ "version": 2, "label": "Work", "site_rules": { "bank.test": "weekdays" } });
        let mut settings = Settings::from_stored(&stored);
        settings.apply(Change::Reset);
        let site_rules = BTreeMap::from([(site("bank.test"), Rule::Blocked)]);
        assert_eq!(settings, Settings { label: "Work".into(), site_rules, ..Default::default() });
    }

    #[test]
    fn a_full_list_takes_no_new_rule_but_changes_an_old_one() {
        let mut settings = Settings::default();
        for number in 0..=MAX_RULES {
            settings.apply(Change::SiteRule(site(&format!("s{number}.test")), Some(Rule::AskFirst)));
        }
        settings.apply(Change::SiteRule(site("s0.test"), Some(Rule::Blocked)));
        assert_eq!(
            (settings.site_rules.len(), settings.site_rules[&site("s0.test")]),
            (MAX_RULES, Rule::Blocked)
        );
    }
}
