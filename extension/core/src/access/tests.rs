use lendtab_protocol::Reason;
use proptest::prelude::*;

use super::sites::Site;
use super::*;
use crate::session::registry::Registry;
use crate::session::registry::Session;
use crate::user::settings::Change;
use crate::user::settings::{Grant, Rule, Settings};

const URLS: [&str; 3] = ["https://a.test/x", "https://pay.a.test/", "https://b.test/"];

/// Session `one` holds tabs 1 and 2, and `two` holds tab 3.
fn registry() -> Registry {
    let mut registry = Registry::default();
    ["one", "two"].into_iter().for_each(|id| registry.add_session(Session::new(id.into(), None, 0)));
    [("one", 1), ("one", 2), ("two", 3)].into_iter().for_each(|(id, tab)| registry.adopt(id, tab).unwrap());
    registry
}

fn site(name: &str) -> Site {
    Site::parse(name).unwrap()
}

#[test]
fn a_loan_covers_the_origin_that_was_shown_and_a_child_has_the_same_limits() {
    let (mut settings, mut registry) = (Settings::default(), registry());
    registry.lend(&settings, 1, URLS[0], Grant { read_only: false, scripts: true });
    registry.inherit_terms(1, 2);
    for tab in [1, 2] {
        let gate = Gate::of_tab(&settings, &registry, tab);
        assert_eq!(gate.page_barrier("https://a.test/y"), None);
        assert_eq!(gate.page_barrier(URLS[1]), Some(Barrier::Unlent("https://pay.a.test".into())));
        assert_eq!(gate.permit(Access::Script, URLS[0]), Ok(()));
    }
    settings.apply(Change::BorrowConfirmation(false));
    let gate = Gate::of_tab(&settings, &registry, 1);
    assert_eq!(gate.page_barrier(URLS[1]), None);
    assert_eq!(gate.permit(Access::Script, URLS[1]).unwrap_err().reason, Reason::ScriptsNotLent);
}

#[test]
fn a_page_seems_in_front_only_where_it_may_be_changed() {
    let (settings, mut registry) = (Settings::default(), registry());
    registry.lend(&settings, 1, URLS[0], Grant::default());
    let seems = |registry: &Registry, tab| {
        let gate = Gate::of_tab(&settings, registry, tab);
        (gate.always_seems_in_front(), URLS.map(|url| gate.seems_in_front(url)))
    };
    assert_eq!(seems(&registry, 2), (true, [true; 3]));
    assert_eq!(seems(&registry, 1), (false, [true, false, false]));
    registry.make_read_only(1);
    assert_eq!(seems(&registry, 1), (false, [false; 3]));
}

#[test]
fn unreadable_settings_ask_about_every_site() {
    let (settings, mut registry) = (Settings::from_stored(&7.into()), registry());
    registry.allow_site(&settings, "one", URLS[0]);
    let gate = Gate::of_tab(&settings, &registry, 1);
    assert_eq!(
        URLS.map(|url| gate.page_barrier(url)),
        [None, None, Some(Barrier::AskFirst(site("b.test"), Cause::Rule))]
    );
    assert_eq!(network_rules(&settings, &registry, &[])[0].filter.except_hosts, ["a.test"]);
}

#[test]
fn a_refusal_binds_that_sessions_own_tabs_until_the_site_is_allowed() {
    let (settings, mut registry) = (Settings::default(), registry());
    registry.refuse_site("one", "https://www.a.test/inbox");
    registry.lend(&settings, 2, URLS[0], Grant { read_only: true, scripts: false });
    let barriers = |registry: &Registry, url| {
        [1, 2, 3].map(|tab| Gate::of_tab(&settings, registry, tab).page_barrier(url))
    };
    assert_eq!(
        barriers(&registry, URLS[0]),
        [Some(Barrier::AskFirst(site("a.test"), Cause::Refused)), None, None]
    );
    assert_eq!(barriers(&registry, URLS[2])[0], None);
    assert_eq!(network_rules(&settings, &registry, &[])[0].tabs, [1]);
    registry.allow_site(&settings, "one", URLS[1]);
    assert_eq!(barriers(&registry, URLS[0]), [None, None, None]);
}

#[test]
fn a_refusal_on_loopback_leaves_other_ports_alone() {
    let (settings, mut registry) = (Settings::default(), registry());
    registry.refuse_site("one", "http://localhost:3000");
    let is_closed = |url| Gate::of_tab(&settings, &registry, 1).site_barrier(url).is_some();
    assert_eq!(["http://localhost:3000/a", "http://localhost:4000/"].map(is_closed), [true, false]);
}

#[test]
fn the_allowed_list_spares_its_sites_and_loopback_and_lifts_no_rule() {
    let (mut settings, registry) = (Settings::default(), registry());
    settings.apply(Change::AskUnlisted(true));
    settings.apply(Change::BorrowConfirmation(false));
    settings.apply(Change::AllowSite(site("a.test"), true));
    settings.apply(Change::SiteRule(site("pay.a.test"), Some(Rule::AskFirst)));
    let gate = Gate::of_tab(&settings, &registry, 1);
    let asks = |name, cause| Some(Barrier::AskFirst(site(name), cause));
    assert_eq!(
        URLS.map(|url| gate.site_barrier(url)),
        [None, asks("pay.a.test", Cause::Rule), asks("b.test", Cause::Unlisted)]
    );
    assert_eq!(URLS.map(|url| gate.standing_grant(url).is_some()), [true, false, false]);
    assert_eq!(URLS.map(|url| gate.always_asks(url)), [false, true, false]);

    let rules = network_rules(&settings, &registry, &[]);
    let spared = rules.iter().find_map(|rule| rule.filter.pattern.as_deref()).unwrap();
    let spared = regex_lite::Regex::new(spared).unwrap();
    for host in [
        "localhost:3000",
        "a.localhost",
        "127.0.0.2",
        "[::1]:8",
        "localhost.b.test",
        "127.0.0.1@b.test",
        "b.test/.localhost",
    ] {
        let url = format!("http://{host}/");
        assert_eq!(spared.is_match(&url), gate.site_barrier(&url).is_none(), "{url}");
    }
}

#[test]
fn only_an_ordinary_page_on_an_open_site_may_be_lent() {
    let (mut settings, registry) = (Settings::default(), registry());
    settings.apply(Change::SiteRule(site("a.test"), Some(Rule::Blocked)));
    settings.apply(Change::SiteRule(site("b.test"), Some(Rule::AskFirst)));
    let gate = Gate::of_tab(&settings, &registry, 4);
    let refusal = |url, is_private| gate.check_lendable(4, url, is_private).err().map(|it| it.reason);
    assert_eq!(refusal("https://b.test/", false), None);
    assert_eq!(refusal("https://www.a.test/", false), Some(Reason::SiteBlocked));
    assert_eq!(refusal("https://b.test/", true), Some(Reason::RestrictedTabUrl));
    assert_eq!(refusal("chrome://settings", false), Some(Reason::RestrictedTabUrl));
}

#[test]
fn a_read_that_moves_the_pointer_writes() {
    use lendtab_protocol::commands::{TabCommand, policy_of, spec_of};
    let access = |name, params| {
        let input = TabCommand::parse(name, &params).unwrap().info().input;
        Access::of_call(spec_of(name).unwrap().effect, &policy_of(name).unwrap(), &input)
    };
    assert_eq!(access("observe", serde_json::json!({})), Access::Read);
    assert_eq!(access("observe", serde_json::json!({ "probe_hover": true })), Access::Write);
    assert_eq!(access("reload", serde_json::json!({})), Access::Write);
    assert_eq!(access("evaluate", serde_json::json!({ "expression": "1" })), Access::Script);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_answer_lifts_a_block_or_read_only_and_the_network_agrees(
        events in prop::collection::vec((0..6u8, 0..3usize, any::<bool>()), 0..25),
    ) {
        let (mut settings, mut registry, mut read_only) = (Settings::default(), registry(), false);
        for (event, place, flag) in events {
            let url = URLS[place];
            match event {
                0 => settings.apply(Change::SiteRule(site(url), Some(if flag { Rule::Blocked } else { Rule::AskFirst }))),
                1 => settings.apply(Change::SiteRule(site(url), None)),
                2 => settings.apply(Change::BorrowConfirmation(flag)),
                3 => registry.allow_site(&settings, "one", url),
                4 => registry.lend(&settings, 1, url, Grant { read_only: false, scripts: flag }),
                _ => {
                    registry.lend(&settings, 1, url, Grant { read_only: true, scripts: flag });
                    read_only = true;
                }
            }
            let network = network_rules(&settings, &registry, &[]);
            for url in URLS {
                let reached = Site::of(url).unwrap();
                let rules: Vec<_> = settings.site_rules.iter().filter(|(site, _)| site.covers(&reached)).collect();
                let gate = |tab| Gate::of_tab(&settings, &registry, tab);
                let is_blocked = matches!(gate(1).page_barrier(url), Some(Barrier::Blocked(_)));
                prop_assert_eq!(is_blocked, rules.iter().any(|(_, rule)| **rule == Rule::Blocked));
                prop_assert_eq!(gate(1).permit(Access::Write, url).is_err(), read_only);
                prop_assert!(!read_only || gate(1).permit(Access::Script, url).is_err());
                // One session's answers are not another's.
                prop_assert_eq!(gate(3).site_barrier(url).is_some(), !rules.is_empty());
                // Tab 4 is the person's.
                for tab in 1..=4 {
                    let stopped =
                        network.iter().any(|rule| site(&rule.filter.hosts[0]).covers(&reached) && rule.tabs.contains(&tab));
                    prop_assert_eq!(stopped, tab < 4 && gate(tab).site_barrier(url).is_some());
                }
            }
        }
    }
}
