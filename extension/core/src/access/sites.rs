//! Sites as rules name them: a host with its subdomains, and perhaps a port.

use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::address::{origin, parse_origin};

const MAX_HOST_CHARS: usize = 253;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Site {
    host: String,
    port: Option<u16>,
}

impl Site {
    /// Reads `host`, `host:port`, `*.host` or a whole URL. A name outside ASCII must be in Punycode already.
    pub fn parse(typed: &str) -> Option<Self> {
        let typed = typed.trim().to_ascii_lowercase();
        let url = if typed.contains("://") { typed } else { format!("http://{typed}") };
        let (_, url) = parse_origin(&url)?;
        let host = host_of(&url);
        let host = host.strip_prefix("*.").unwrap_or(host);
        let is_label = |label: &str| {
            !label.is_empty()
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let is_host = matches!(url.host(), Some(Host::Ipv6(_))) || host.split('.').all(is_label);
        (is_host && host.len() <= MAX_HOST_CHARS).then(|| Self { host: host.into(), port: url.port() })
    }

    /// The host and port that a URL, as the browser spells it, reaches. None if it reaches no server.
    pub fn of(url: &str) -> Option<Self> {
        let (scheme, url) = parse_origin(web_url(url)?)?;
        let port = url.port().unwrap_or(if scheme == "https" { 443 } else { 80 });
        Some(Self { host: host_of(&url).into(), port: Some(port) })
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn on_any_port(self) -> Self {
        Self { port: None, ..self }
    }

    /// Whether it is this machine, where a developer's own applications run.
    pub fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|it| it.is_loopback()) || self.host.rsplit('.').next() == Some("localhost")
    }

    /// What a person means by "this site". On loopback each port is another application.
    pub fn as_people_mean_it(self) -> Self {
        match self.host.strip_prefix("www.").filter(|rest| rest.contains('.')) {
            _ if self.is_loopback() => self,
            Some(host) => Self { host: host.into(), port: None },
            None => self.on_any_port(),
        }
    }

    pub fn covers(&self, other: &Self) -> bool {
        let subdomain = other.host.strip_suffix(&self.host);
        subdomain.is_some_and(|it| it.is_empty() || it.ends_with('.'))
            && (self.port.is_none() || self.port == other.port)
    }

    /// A regular expression for the URLs on its port, if it names one.
    pub fn port_pattern(&self) -> Option<String> {
        let port = self.port?;
        let unwritten = |schemes| format!(r"|^({schemes})://([^/]*@)?([^/:]*|\[[^/]*\])/");
        let by_default = match port {
            80 => unwritten("http|ws"),
            443 => unwritten("https|wss"),
            _ => String::new(),
        };
        Some(format!("^[a-z]+://[^/]*:{port}/{by_default}"))
    }
}

/// The origin of a web page, or of the one that made a `blob:` or `filesystem:` URL.
pub fn web_origin(url: &str) -> Option<String> {
    web_url(url).map(origin)
}

fn web_url(url: &str) -> Option<&str> {
    let url = ["blob:", "filesystem:"].iter().find_map(|wrapper| url.strip_prefix(wrapper)).unwrap_or(url);
    (url.starts_with("http://") || url.starts_with("https://")).then_some(url)
}

/// A final dot names the same host.
fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl From<Site> for String {
    fn from(site: Site) -> Self {
        site.to_string()
    }
}

impl TryFrom<String> for Site {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a site")
    }
}

pub fn is_loopback(url: &str) -> bool {
    Site::of(url).is_some_and(|site| site.is_loopback())
}

/// Whether the extension may fetch an address that a page has named. One on the web must not reach this machine so.
pub fn may_name(page_url: &str, url: &str) -> bool {
    Site::of(url).is_some_and(|site| !site.is_loopback() || is_loopback(page_url))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_what_people_type() {
        for (typed, site) in [
            (" Bank.Test. ", Some("bank.test")),
            ("*.bank.test", Some("bank.test")),
            ("https://me:pw@bank.test:8443/a?b", Some("bank.test:8443")),
            ("[::1]:80", Some("[::1]:80")),
            ("", None),
            ("two words", None),
            ("a..test", None),
            ("a.test:99999", None),
            ("*", None),
        ] {
            assert_eq!(Site::parse(typed).map(String::from).as_deref(), site, "{typed}");
        }
    }

    #[test]
    fn covers_subdomains_and_nothing_that_only_looks_alike() {
        let covers = |url| Site::of(url).is_some_and(|it| Site::parse("bank.test").unwrap().covers(&it));
        for url in ["https://bank.test/", "http://a.b.bank.test.:8/", "blob:https://bank.test/1"] {
            assert!(covers(url), "{url}");
        }
        for url in
            ["https://mybank.test/", "https://bank.test.a.test/", "https://bank.test@a.test/", "about:blank"]
        {
            assert!(!covers(url), "{url}");
        }
    }

    #[test]
    fn a_host_that_the_url_standard_refuses_is_still_covered() {
        let rule = Site::parse("bank.test").unwrap();
        for url in ["https://a%20b.bank.test/", "https://xn--0.bank.test/"] {
            assert!(rule.covers(&Site::of(url).unwrap()), "{url}");
        }
    }

    #[test]
    fn a_stored_rule_is_not_respelled() {
        for rule in
            ["a.test:80", "a.test:443", "xn--mnchen-3ya.test", "xn--0.test", "a_b.test", "10.1", "a.1"]
        {
            assert_eq!(Site::parse(rule).map(String::from).as_deref(), Some(rule));
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |host| Site::parse(host).unwrap().is_loopback();
        assert!(
            ["localhost:3000", "app.localhost", "127.0.0.1", "127.8.0.2:80", "[::1]"]
                .into_iter()
                .all(is_loopback)
        );
        assert!(
            !["localhost.a.test", "127.0.0.1.a.test", "10.0.0.1", "mylocalhost"].into_iter().any(is_loopback)
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_network_and_the_worker_agree_on_ports(
            port in "80|443|8080",
            url in "https?://(me:80@)?a\\.test(:(80|443|8080|18080))?/(x:80/)?",
        ) {
            let site = Site::parse(&format!("a.test:{port}")).unwrap();
            let filter = regex_lite::Regex::new(&site.port_pattern().unwrap()).unwrap();
            prop_assert_eq!(filter.is_match(&url), site.covers(&Site::of(&url).unwrap()));
        }

        #[test]
        fn a_site_reads_back_as_itself(typed in "[a-cé*.:/@\\[\\]18 ]{0,12}") {
            if let Some(site) = Site::parse(&typed) {
                prop_assert_eq!(Site::parse(&site.to_string()), Some(site));
            }
        }
    }
}
