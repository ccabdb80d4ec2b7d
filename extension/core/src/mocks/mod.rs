//! The sessions' mocks: which of them answers a request, and what they have answered.
//!
//! A page is told only the patterns. It asks about each request that fits one, so that a body reaches no page
//! that it is not for, and `--times` is counted in one place.

pub mod offline;
mod pattern;
#[cfg(test)]
mod tests;
mod trail;

use std::collections::{BTreeMap, BTreeSet};

use lendtab_protocol::commands::{MockAdd, MockInfo};
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result, TabId};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::trail::Trail;
use crate::access::NetworkRule;
use crate::access::sites::{Site, is_loopback, web_origin};
use crate::address::without_details;

const MAX_MOCKS: usize = 50;
/// Of all sessions. The browser's storage must keep room for the leases.
const MAX_ALL_BODY_BYTES: usize = 4 * 1024 * 1024;
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Mocks {
    /// The newest first.
    list: Vec<Mock>,
    last_id: u32,
    /// By a mock's id. They are stored apart, as they do not change with each answer.
    #[serde(skip)]
    pub bodies: BTreeMap<u32, String>,
    pub trails: BTreeMap<TabId, Trail>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Mock {
    id: u32,
    session: String,
    info: MockInfo,
    headers: Vec<(String, String)>,
}

/// What a page's hooks know of a mock.
#[derive(Debug, PartialEq, Serialize)]
pub struct HookPattern {
    method: Option<String>,
    parts: Vec<String>,
}

/// A request that a page holds back until it has a [`Verdict`]. Only `origin` is the browser's word.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct HeldRequest {
    pub origin: String,
    pub method: String,
    pub url: String,
    /// It could not wait, and has failed already.
    pub synchronous: bool,
}

/// With no status and no abort, the request goes to the server.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Verdict {
    pub delay: u64,
    pub abort: bool,
    pub status: Option<u16>,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Mock {
    /// Whether the documents of this origin may have its answer.
    fn is_for(&self, origin: &str) -> bool {
        is_loopback(origin) || self.sites().any(|site| site == origin)
    }

    fn sites(&self) -> impl Iterator<Item = String> {
        let named = self.info.pattern.split('*').next().and_then(web_origin);
        self.info.site.clone().into_iter().chain(named)
    }

    fn for_hooks(&self) -> HookPattern {
        HookPattern { method: self.info.method.clone(), parts: pattern::parts(&self.info.pattern) }
    }
}

impl Mocks {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// `page` is the address of the session's current tab.
    pub fn add(&mut self, session: &str, request: MockAdd, page: &str) -> Result<MockInfo> {
        pattern::check(&request)?;
        let body_bytes = request.body.as_ref().map_or(0, String::len);
        let full = |message: String| {
            Err(Error::new(Reason::InvalidArgument, message).with_hint("Remove some with `bsk mock clear`."))
        };
        if self.of(session).count() >= MAX_MOCKS {
            return full(format!("a session can have at most {MAX_MOCKS} mocks"));
        } else if self.bodies.values().map(String::len).sum::<usize>() + body_bytes > MAX_ALL_BODY_BYTES {
            return full(format!(
                "the bodies of all mocks would be over the limit of {MAX_ALL_BODY_BYTES} bytes"
            ));
        }
        let info = MockInfo {
            pattern: request.pattern.clone(),
            method: request.method.as_ref().map(|method| method.to_ascii_uppercase()),
            status: request.response_status(),
            body_bytes,
            abort: request.abort,
            delay_ms: request.delay.unwrap_or_default().0,
            times: request.times,
            answered: 0,
            site: web_origin(page),
        };
        self.last_id += 1;
        let (id, headers) = (self.last_id, request.response_headers());
        self.list.insert(0, Mock { id, session: session.into(), info: info.clone(), headers });
        self.bodies.extend(request.body.map(|body| (id, body)));
        Ok(info)
    }

    pub fn of<'a>(&'a self, session: &'a str) -> impl Iterator<Item = &'a MockInfo> {
        self.list.iter().filter(move |mock| mock.session == session).map(|mock| &mock.info)
    }

    /// Gives how many there were.
    pub fn clear(&mut self, session: &str, pattern: Option<&str>) -> Result<usize> {
        let is_meant =
            |it: &mut Mock| it.session == session && pattern.is_none_or(|text| text == it.info.pattern);
        let removed = self.list.extract_if(.., is_meant).map(|mock| self.bodies.remove(&mock.id)).count();
        match pattern {
            Some(pattern) if removed == 0 => {
                let message = format!("no mock has the pattern {}", quote(&shorten(pattern, 80)));
                let hint = "`bsk mock list` shows the patterns, and `bsk mock clear` removes all.";
                Err(Error::new(Reason::InvalidArgument, message).with_hint(hint))
            }
            _ => Ok(removed),
        }
    }

    fn live<'a>(&'a self, session: &'a str) -> impl Iterator<Item = &'a Mock> {
        self.list.iter().filter(move |mock| mock.session == session && !mock.info.is_used_up())
    }

    /// Whether the session has a mock that was added before it had a page.
    pub fn awaits_site(&self, session: &str) -> bool {
        self.of(session).any(|mock| mock.site.is_none())
    }

    /// Gives those mocks the site of `url`.
    pub fn arrive(&mut self, session: &str, url: &str) {
        let waiting = self.list.iter_mut().filter(|it| it.session == session && it.info.site.is_none());
        waiting.for_each(|mock| mock.info.site = web_origin(url));
    }

    /// How many of the session's mocks could still answer: in all, and on the page at `url`.
    pub fn live_count(&self, session: &str, url: &str) -> (usize, usize) {
        (self.live(session).count(), self.patterns(session, url).len())
    }

    /// For the document at `url`.
    pub fn patterns(&self, session: &str, url: &str) -> Vec<HookPattern> {
        let origin = web_origin(url).unwrap_or_default();
        self.live(session).filter(|mock| mock.is_for(&origin)).map(Mock::for_hooks).collect()
    }

    /// Gets the patterns to the documents that these tabs load, ahead of their first script.
    pub fn rule(&self, session: &str, tabs: Vec<TabId>) -> Option<NetworkRule> {
        let patterns: Vec<_> = self.live(session).map(Mock::for_hooks).collect();
        if patterns.is_empty() || tabs.is_empty() {
            return None;
        }
        let timing = format!("lendtab-mocks;desc={}", quote(&json!(patterns).to_string()));
        let mut rule = NetworkRule::telling_hooks(tabs, timing);
        if !self.awaits_site(session) {
            let sites = self.live(session).flat_map(Mock::sites).filter_map(|origin| Site::of(&origin));
            let hosts = sites.map(|site| site.host().to_owned()).filter(|it| !it.is_empty() && it.is_ascii());
            rule.filter.hosts =
                Vec::from_iter(BTreeSet::from_iter(hosts.chain(LOOPBACK_HOSTS.map(String::from))));
        }
        Some(rule)
    }

    /// Counts the request against the newest mock that fits it. Gives the verdict, and whether that used the mock up.
    pub fn answer(
        &mut self,
        session: &str,
        tab: TabId,
        request: &HeldRequest,
        now_ms: u64,
    ) -> Option<(Verdict, bool)> {
        let fits = |mock: &&Mock| {
            mock.info.method.as_ref().is_none_or(|method| *method == request.method)
                && pattern::matches(&mock.info.pattern, &request.url)
                && mock.is_for(&request.origin)
        };
        let id = self.live(session).find(fits)?.id;
        let Mock { info, headers, .. } = self.list.iter_mut().find(|mock| mock.id == id)?;
        info.answered = info.answered.saturating_add(1);
        let effect = match request.synchronous {
            true => "failed, since a synchronous XHR cannot wait for a mock".into(),
            false => info.effect(),
        };
        let asked =
            format!("{} {}", shorten(&request.method, 20), shorten(&without_details(&request.url), 300));
        self.trails.entry(tab).or_default().add(format!("{asked}: {effect}"), now_ms);
        let verdict = Verdict {
            delay: info.delay_ms,
            abort: info.abort,
            status: info.status,
            headers: headers.clone(),
            body: self.bodies.get(&id).cloned().unwrap_or_default(),
        };
        Some((verdict, info.is_used_up()))
    }
}
