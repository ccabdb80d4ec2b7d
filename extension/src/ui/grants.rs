//! What the person has granted for good, where they will come across it.

use lendtab_core::user::settings::{Change, Settings};
use web_sys::Element;

use super::dom::{element, group, sends, text, with};
use super::sessions::{self, site};

/// The settings page has them all.
const MAX_ROWS: usize = 5;

pub fn section(settings: &Settings) -> Option<Element> {
    let any_tab = (!settings.borrow_confirmation)
        .then(|| ("Any tab of yours".into(), "Lent: Read and act".into(), Change::BorrowConfirmation(true)));
    let lent = settings.always_lent.iter().map(|(origin, grant)| {
        (site(origin), format!("Lent: {}", grant.words()), Change::AlwaysLend(origin.clone(), None))
    });
    let allowed = settings.allowed_sites.iter().filter(|_| settings.ask_unlisted).map(|site| {
        (site.to_string(), "Open to agents’ own tabs".into(), Change::AllowSite(site.clone(), false))
    });
    let grants: Vec<_> = any_tab.into_iter().chain(lent).chain(allowed).collect();
    let more = grants.len().checked_sub(MAX_ROWS).filter(|&more| more > 0);
    let more = more.map(|more| text("p.muted", &format!("{more} more in Settings.")));
    let list = group("ul.tabs card", grants.iter().take(MAX_ROWS).map(row));
    (!grants.is_empty())
        .then(|| sessions::section("grants", "Allowed without asking", [list].into_iter().chain(more)))
}

fn row((name, terms, removal): &(String, String, Change)) -> Element {
    let remove = with(
        sends(text("button.small", "Remove"), removal.clone()),
        &[("aria-label", &format!("Remove {name}"))],
    );
    let words = element("div.grow", &[&text("p.clip", name), &text("p.muted", terms)]);
    with(element("li.row", &[&words, &remove]), &[("data-key", &format!("{name} {terms}"))])
}
