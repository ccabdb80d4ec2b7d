//! Which downloads are a session's.
//!
//! Chrome does not say which tab a download came from. One is claimed only with proof that a leased tab has
//! just been handed that very URL, and each proof claims one download. All others are the person's.

use lendtab_protocol::TabId;
use serde::Deserialize;

/// How long after its proof a download may appear.
const PROOF_LIFE_MS: u64 = 3000;
/// How long a result waits for the download that a proof suggests. An empty response looks the same.
const PROOF_TIMEOUT_MS: u64 = 500;
/// Two downloads of one URL that appear this close together cannot be told apart.
const RIVALRY_MS: u64 = 150;
/// How long a slow server may take over a link or a new tab.
const TRAIL_LIFE_MS: u64 = 10 * 60 * 1000;
/// The most entries of each kind that are remembered.
const CAPACITY: usize = 256;

/// Something that a leased tab did with a URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Sign {
    /// It followed a link with a `download` attribute.
    Link,
    /// A request of the kind that such a link makes was answered.
    LinkAnswered,
    /// A navigation was answered, with a page or a file.
    NavigationAnswered,
    /// A navigation ended without a page.
    NavigationDropped,
}

#[derive(Debug, Clone)]
pub struct Lead {
    pub session: String,
    pub tab: TabId,
    pub sign: Sign,
    pub url: String,
    /// What the site said about the file's name.
    pub naming: String,
    pub at_ms: u64,
}

impl Lead {
    fn is_proof(&self) -> bool {
        match self.sign {
            Sign::Link => is_made_in_page(&self.url),
            Sign::LinkAnswered | Sign::NavigationDropped => true,
            Sign::NavigationAnswered => false,
        }
    }
}

fn is_made_in_page(url: &str) -> bool {
    url.starts_with("blob:") || url.starts_with("data:")
}

/// A download that has just appeared in the browser.
#[derive(Debug, Clone)]
pub struct Appearance {
    pub id: i32,
    pub url: String,
    /// After redirects.
    pub final_url: String,
    pub at_ms: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Claim {
    pub id: i32,
    pub session: String,
    pub tab: TabId,
    pub url: String,
    pub naming: String,
    /// When the tab first asked for it, as far as is known.
    pub asked_at_ms: u64,
    /// Until then a rival may still appear.
    pub sure_at_ms: u64,
    /// It may be the person's, so it is left alone.
    pub contested: bool,
    pub reported: bool,
    /// The person has had to decide about it, so the browser's copy is theirs.
    pub person_asked: bool,
}

#[derive(Debug, Clone, Copy)]
struct Opening {
    opener: TabId,
    tab: TabId,
    at_ms: u64,
}

#[derive(Debug, Default)]
pub struct Attribution {
    leads: Vec<Lead>,
    /// Blob and data downloads without a proof yet: the page's word of them can come second.
    unproven: Vec<Appearance>,
    openings: Vec<Opening>,
    claims: Vec<Claim>,
}

fn push_bounded<T>(list: &mut Vec<T>, entry: T) {
    list.drain(..list.len().saturating_sub(CAPACITY - 1));
    list.push(entry);
}

impl Attribution {
    /// Notes a lead, and gives the download that it proves, if that came first.
    pub fn lead(&mut self, lead: Lead) -> Option<Claim> {
        self.expire(lead.at_ms);
        let waiting = self.unproven.iter().position(|it| lead.is_proof() && it.url == lead.url);
        push_bounded(&mut self.leads, lead);
        let download = self.unproven.remove(waiting?);
        self.appeared(download)
    }

    /// Claims a new download if there is proof for it.
    pub fn appeared(&mut self, download: Appearance) -> Option<Claim> {
        self.expire(download.at_ms);
        let concerns = |lead: &Lead| lead.url == download.url || lead.url == download.final_url;
        let in_page = is_made_in_page(&download.url);
        let Some(proof) = self.leads.iter().position(|lead| lead.is_proof() && concerns(lead)) else {
            let rivals =
                |claim: &&mut Claim| claim.url == download.final_url && download.at_ms < claim.sure_at_ms;
            self.claims.iter_mut().filter(rivals).for_each(|claim| claim.contested = true);
            if in_page {
                push_bounded(&mut self.unproven, download);
            }
            return None;
        };
        let proof = self.leads.remove(proof);
        let mut claim = Claim {
            id: download.id,
            session: proof.session,
            tab: proof.tab,
            url: download.final_url.clone(),
            naming: if in_page { proof.naming } else { format!("{} {}", proof.naming, download.final_url) },
            asked_at_ms: proof.at_ms,
            sure_at_ms: download.at_ms + if in_page { 0 } else { RIVALRY_MS },
            ..Default::default()
        };
        let earlier = |lead: &Lead| lead.tab == claim.tab && !lead.is_proof() && concerns(lead);
        if let Some(index) = self.leads.iter().rposition(earlier) {
            let lead = self.leads.remove(index);
            claim.naming += &lead.naming;
            claim.asked_at_ms = if lead.sign == Sign::Link { lead.at_ms } else { claim.asked_at_ms };
        }
        self.add(claim.clone());
        Some(claim)
    }

    /// PageLogs a download that the session asked the browser for.
    pub fn add(&mut self, claim: Claim) {
        push_bounded(&mut self.claims, claim);
    }

    pub fn opened(&mut self, opener: TabId, tab: TabId, at_ms: u64) {
        if self.opener_of(tab).is_none() {
            push_bounded(&mut self.openings, Opening { opener, tab, at_ms });
        }
    }

    pub fn opener_of(&self, tab: TabId) -> Option<TabId> {
        self.openings.iter().find(|it| it.tab == tab).map(|it| it.opener)
    }

    /// `tab`, and the tabs that it has opened since then.
    pub fn family(&self, tab: TabId, since_ms: u64) -> Vec<TabId> {
        let opened = self.openings.iter().filter(|it| it.opener == tab && it.at_ms >= since_ms);
        opened.map(|it| it.tab).chain([tab]).collect()
    }

    /// The downloads that `tab`, or a tab that it opened, has asked for since then.
    pub fn caused(&self, session: &str, tab: TabId, since_ms: u64) -> Vec<Claim> {
        let family = self.family(tab, since_ms);
        let ours =
            |it: &&Claim| it.session == session && family.contains(&it.tab) && it.asked_at_ms >= since_ms;
        self.claims.iter().filter(ours).cloned().collect()
    }

    /// Whether such a download is likely to be on its way.
    pub fn expects(&self, tab: TabId, since_ms: u64, now_ms: u64) -> bool {
        let family = self.family(tab, since_ms);
        let mut leads = self.leads.iter().filter(|lead| family.contains(&lead.tab) && lead.at_ms >= since_ms);
        leads.any(|lead| match lead.sign {
            Sign::Link => !lead.is_proof() || now_ms < lead.at_ms + PROOF_LIFE_MS,
            Sign::NavigationDropped => now_ms < lead.at_ms + PROOF_TIMEOUT_MS,
            Sign::LinkAnswered | Sign::NavigationAnswered => false,
        })
    }

    pub fn claim(&self, session: &str, id: i32) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.id == id && claim.session == session)
    }

    pub fn amend(&mut self, id: i32, change: impl FnOnce(&mut Claim)) {
        if let Some(claim) = self.claims.iter_mut().find(|claim| claim.id == id) {
            change(claim);
        }
    }

    pub fn retain(&mut self, keep: impl FnMut(&Claim) -> bool) {
        self.claims.retain(keep);
    }

    fn expire(&mut self, now_ms: u64) {
        let life = |lead: &Lead| {
            if lead.sign == Sign::Link && !lead.is_proof() { TRAIL_LIFE_MS } else { PROOF_LIFE_MS }
        };
        self.leads.retain(|lead| now_ms < lead.at_ms + life(lead));
        self.unproven.retain(|download| now_ms < download.at_ms + PROOF_LIFE_MS);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FILE: &str = "http://a.test/file";

    fn lead(tab: TabId, sign: Sign, url: &str, at_ms: u64) -> Lead {
        Lead { session: "s".into(), tab, sign, url: url.into(), naming: String::new(), at_ms }
    }

    fn download(id: i32, url: &str, at_ms: u64) -> Appearance {
        Appearance { id, url: url.into(), final_url: url.into(), at_ms }
    }

    #[test]
    fn the_persons_download_of_a_url_that_the_tab_still_waits_for_is_theirs() {
        let mut downloads = Attribution::default();
        downloads.lead(lead(1, Sign::Link, FILE, 0));
        assert!(downloads.appeared(download(7, FILE, 10)).is_none());
        downloads.lead(lead(1, Sign::LinkAnswered, FILE, 9000));
        assert_eq!(downloads.appeared(download(8, FILE, 9010)).unwrap().asked_at_ms, 0);
        assert!(downloads.caused("s", 1, 5000).is_empty(), "it is not a later action's");
        assert!(downloads.claim("other", 8).is_none());
    }

    #[test]
    fn two_downloads_for_one_proof_are_both_left_alone() {
        let mut downloads = Attribution::default();
        downloads.lead(lead(1, Sign::NavigationDropped, FILE, 0));
        downloads.appeared(download(7, FILE, 5));
        assert!(downloads.appeared(download(8, FILE, 9)).is_none());
        assert!(downloads.claim("s", 7).unwrap().contested);
    }

    #[test]
    fn a_blob_may_appear_before_its_proof_in_a_tab_that_the_action_opened() {
        let mut downloads = Attribution::default();
        downloads.opened(1, 2, 100);
        assert!(downloads.appeared(download(7, "blob:x", 110)).is_none());
        assert_eq!(downloads.lead(lead(2, Sign::Link, "blob:x", 120)).unwrap().id, 7);
        assert_eq!((downloads.caused("s", 1, 100).len(), downloads.caused("s", 1, 101).len()), (1, 0));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_url_has_more_claims_than_proofs(steps in prop::collection::vec((0..6usize, 0..3usize, 0..2000u64), 0..60)) {
            let urls = [FILE, "http://a.test/other", "blob:x"];
            let signs = [Sign::Link, Sign::LinkAnswered, Sign::NavigationAnswered, Sign::NavigationDropped];
            let (mut downloads, mut spare, mut now) = (Attribution::default(), [0; 3], 0);
            for (id, (what, url, wait)) in (0..).zip(steps) {
                now += wait;
                let claim = match signs.get(what).map(|&sign| lead(1, sign, urls[url], now)) {
                    Some(lead) => {
                        spare[url] += i32::from(lead.is_proof());
                        downloads.lead(lead)
                    }
                    None => downloads.appeared(download(id, urls[url], now)),
                };
                spare[url] -= i32::from(claim.is_some());
                prop_assert!(spare[url] >= 0 && claim.is_none_or(|claim| claim.url == urls[url]));
            }
        }
    }
}
