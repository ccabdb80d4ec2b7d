//! What `wait` waits for.

use lendtab_protocol::commands::Wait;
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Query, Reason, Result, Semantic};

use crate::view::{Miss, NodeId, Page};

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    Shows(Query),
    Lacks(Query),
    Url(String),
    /// A pattern that [`url_regex`] takes.
    UrlRegex(String),
    NetworkIdle,
}

impl Condition {
    /// Each condition that the command names. All must hold.
    pub fn all_of(wait: &Wait) -> Result<Vec<Self>> {
        if [&wait.text, &wait.no_text, &wait.url].into_iter().flatten().any(|text| text.trim().is_empty()) {
            return Err(Error::new(Reason::InvalidArgument, "the text or URL to wait for is empty"));
        }
        let by_text =
            |text: &String| Query::Semantic(Semantic { text: Some(text.clone()), ..Default::default() });
        let target = if wait.gone {
            Some(Self::Lacks(wait.target.required()?))
        } else {
            wait.target.optional()?.map(Self::Shows)
        };
        let named = [
            target,
            wait.text.as_ref().map(by_text).map(Self::Shows),
            wait.no_text.as_ref().map(by_text).map(Self::Lacks),
            wait.url.clone().map(Self::Url),
            wait.network_idle.then_some(Self::NetworkIdle),
        ];
        let conditions: Vec<_> = named.into_iter().flatten().collect();
        if conditions.is_empty() {
            return Err(Error::new(Reason::InvalidArgument, "there is nothing to wait for")
                .with_hint("Pass a target, --text, --no-text, --url or --network-idle."));
        }
        Ok(conditions)
    }

    /// What is the case while it does not hold.
    pub fn unmet(&self, url: &str) -> String {
        let subject = |query: &Query| match query {
            Query::Semantic(Semantic { text: Some(text), role: None, .. }) => {
                format!("the text {}", quote(text))
            }
            query => query.to_string(),
        };
        match self {
            Self::Shows(query) => format!("{} does not show", subject(query)),
            Self::Lacks(query) => format!("{} still shows", subject(query)),
            Self::Url(pattern) | Self::UrlRegex(pattern) => {
                format!("the URL is {}, without {}", shorten(url, 200), quote(pattern))
            }
            Self::NetworkIdle => "the network is still busy".into(),
        }
    }
}

/// The first visible element that answers to `query`.
pub fn visible_match(page: &Page, query: &Query) -> Result<Option<NodeId>> {
    let matches = match page.locate(query) {
        Ok(only) => vec![only],
        Err(Miss::Several(all)) => all,
        Err(Miss::None) => vec![],
        Err(Miss::BadSelector(_)) => {
            return Err(Error::new(Reason::InvalidSelector, format!("{query} is not valid CSS")));
        }
    };
    Ok(matches.into_iter().find(|&node| page.is_visible(node)))
}

/// Whether `url` holds the parts of `pattern` in order, with anything for each `*`.
pub fn url_matches(url: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(url, |rest, part| Some(&rest[rest.find(part)? + part.len()..])).is_some()
}

/// The engine never backtracks, so with its size bounded a match takes time in proportion to the URL.
pub fn url_regex(pattern: &str) -> Result<regex_lite::Regex> {
    const MOST_BYTES: usize = 64 * 1024;
    regex_lite::RegexBuilder::new(pattern).size_limit(MOST_BYTES).build().map_err(|cause| {
        let message = format!("{} is not a usable pattern: {cause}", quote(&shorten(pattern, 80)));
        Error::new(Reason::InvalidArgument, message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_pattern_is_a_part_with_wildcards() {
        assert!(url_matches("http://a.test/orders/12/done?x", "/orders/*/done"));
        assert!(url_matches("http://a.test/done", "**/done"));
        assert!(!url_matches("http://a.test/done/orders/", "/orders/*/done"));
    }
}
