use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::registry::Session;
use crate::settings::Change;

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
        assert_eq!(gate.permit(Deed::Script, URLS[0]), Ok(()));
    }
    settings.apply(Change::BorrowConfirmation(false));
    let gate = Gate::of_tab(&settings, &registry, 1);
    assert_eq!(gate.page_barrier(URLS[1]), None);
    assert_eq!(gate.permit(Deed::Script, URLS[1]).unwrap_err().reason, Reason::ScriptsNotLent);
}

#[test]
fn unreadable_settings_ask_about_every_site() {
    let (settings, mut registry) = (Settings::from_stored(&json!(7)), registry());
    registry.allow_site(&settings, "one", URLS[0]);
    let gate = Gate::of_tab(&settings, &registry, 1);
    assert_eq!(URLS.map(|url| gate.page_barrier(url)), [None, None, Some(Barrier::AskFirst(site("b.test")))]);
    assert_eq!(
        network_rules(&settings, &registry)[0]["condition"]["excludedRequestDomains"],
        json!(["a.test"])
    );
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
            let network = network_rules(&settings, &registry);
            for url in URLS {
                let reached = Site::of(url).unwrap();
                let rules: Vec<_> = settings.site_rules.iter().filter(|(site, _)| site.covers(&reached)).collect();
                let gate = |tab| Gate::of_tab(&settings, &registry, tab);
                let is_blocked = matches!(gate(1).page_barrier(url), Some(Barrier::Blocked(_)));
                prop_assert_eq!(is_blocked, rules.iter().any(|(_, rule)| **rule == Rule::Blocked));
                prop_assert_eq!(gate(1).permit(Deed::Write, url).is_err(), read_only);
                prop_assert!(!read_only || gate(1).permit(Deed::Script, url).is_err());
                // One session's answers are not another's.
                prop_assert_eq!(gate(3).site_barrier(url).is_some(), !rules.is_empty());
                // Tab 4 is the person's.
                for tab in 1..=4 {
                    let stopped = network.iter().map(|rule| &rule["condition"]).any(|condition| {
                        site(condition["requestDomains"][0].as_str().unwrap()).covers(&reached)
                            && condition["tabIds"].as_array().unwrap().contains(&json!(tab))
                    });
                    prop_assert_eq!(stopped, tab < 4 && gate(tab).site_barrier(url).is_some());
                }
            }
        }
    }
}
