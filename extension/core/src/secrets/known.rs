//! Values that are secret because of where they were seen, and finding them again in any text.

use std::collections::{BTreeSet, VecDeque};

use lendtab_protocol::text::quote;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::ordinary::{Neighbours, Ordinary};
use super::patterns::markup::is_hidden_token;
use super::patterns::names::{Source, is_secret};
use super::spans::{Span, head, starts_word};

const MAX_VALUES: usize = 400;
const MAX_VALUE_BYTES: usize = 4096;
/// From this length on, a value is hidden even inside a longer word, or cut short.
const DISTINCT_BYTES: usize = 8;
/// Shorter values are everywhere by chance.
const WORD_BYTES: usize = 4;
/// A card's security code, which is hidden only when it is a whole value.
const MIN_BYTES: usize = 3;
/// Hiding these wherever they stand would spoil the page, and so give them away.
const COMMON_WORDS: [&str; 9] =
    ["admin", "demo", "guest", "login", "password", "root", "secret", "test", "user"];

/// What a form escapes, and what `encodeURIComponent` does.
const FORM: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');
const COMPONENT: &AsciiSet = &FORM.remove(b'!').remove(b'~').remove(b'\'').remove(b'(').remove(b')');

/// What one document holds that may be secret.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PageSecrets {
    /// The values of secret fields.
    pub fields: Vec<String>,
    /// `document.cookie`.
    pub cookies: String,
    /// The names and values of hidden inputs.
    pub hidden: Vec<(String, String)>,
    /// Those of meta tags and of the page's storage.
    pub named: Vec<(String, String)>,
}

/// The latest secret values, each with the text that must stand before it, if any.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KnownSecrets(VecDeque<(String, String)>);

impl std::fmt::Debug for KnownSecrets {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} secrets", self.0.len())
    }
}

impl KnownSecrets {
    pub fn add(&mut self, value: &str) {
        self.add_after("", value);
    }

    fn add_after(&mut self, lead: &str, value: &str) {
        let value = head(value.trim(), MAX_VALUE_BYTES);
        if !value.is_empty() {
            self.0.retain(|known| (known.0.as_str(), known.1.as_str()) != (lead, value));
            self.0.truncate(MAX_VALUES - 1);
            self.0.push_front((lead.into(), value.into()));
        }
    }

    /// Adds a page's cookies and tokens. A cookie such as `theme=dark` is hidden only behind its name.
    pub fn add_stored(&mut self, page: &PageSecrets) {
        let hidden = page.hidden.iter().filter(|(name, value)| is_hidden_token(name, value));
        let named = page.named.iter().filter(|(name, value)| is_secret(name, value, Source::Data));
        hidden.chain(named).for_each(|(_, value)| self.add(value));
        for cookie in page.cookies.split("; ") {
            let (name, value) = cookie.split_once('=').unwrap_or(("", cookie));
            let is_wordlike =
                value.len() < 12 && value.chars().all(|c| c.is_alphabetic() || "-_".contains(c));
            if (value.len() < 6 || is_wordlike) && !is_secret(name, value, Source::Url) {
                self.add_after(&format!("{name}="), value);
            } else {
                self.add(value);
                self.add(&percent_decode_str(value).decode_utf8_lossy());
            }
        }
    }

    pub fn has(&self, value: &str) -> bool {
        self.0.iter().any(|(_, known)| known == value.trim())
    }

    pub fn add_all(&mut self, other: &Self) {
        other.0.iter().rev().for_each(|(lead, value)| self.add_after(lead, value));
    }

    pub(super) fn needles(&self, ordinary: &Ordinary, in_page: bool) -> impl Iterator<Item = Needle> {
        self.0.iter().flat_map(move |(lead, value)| {
            let exempt = ordinary.places_of(value, in_page);
            let needle = move |spelling| Needle {
                text: format!("{lead}{spelling}"),
                lead: lead.len(),
                exempt: exempt.clone(),
            };
            spellings(value).into_iter().map(needle)
        })
    }
}

/// A value as text, a URL, a form and HTML would spell it, and as JSON would, up to three deep.
fn spellings(value: &str) -> BTreeSet<String> {
    let in_json = |text: &String| {
        let json = quote(text);
        Some(json[1..json.len() - 1].to_owned())
    };
    let html = value.replace('&', "&amp;");
    let tags = html.replace('<', "&lt;").replace('>', "&gt;");
    let mut spellings = BTreeSet::from([
        utf8_percent_encode(value, COMPONENT).to_string(),
        utf8_percent_encode(value, FORM).to_string().replace("%20", "+"),
        html.replace('"', "&quot;"),
        tags.replace('"', "&quot;").replace('\'', "&#x27;"),
        tags.replace('"', "&quot;").replace('\'', "&#39;"),
        tags.replace('"', "&#34;").replace('\'', "&#39;"),
        tags,
    ]);
    // Servers escape more than they must, each in its own way.
    let escaping = |escapes: fn(char) -> bool| {
        let spell = |c: char| match escapes(c) {
            true => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
            false => in_json(&c.into()).unwrap_or_default(),
        };
        value.chars().map(spell).collect::<String>()
    };
    let firsts = [
        value.into(),
        escaping(|c| !c.is_ascii()),
        escaping(|c| "<>&".contains(c)),
        escaping(|c| !c.is_ascii() || "<>&\"'+".contains(c)),
    ];
    spellings
        .extend(firsts.into_iter().flat_map(|first| std::iter::successors(Some(first), in_json).take(4)));
    spellings
}

#[derive(Debug)]
pub struct Needle {
    text: String,
    /// How much of it stays to be seen.
    lead: usize,
    exempt: Vec<Neighbours>,
}

impl Needle {
    pub fn is(&self, text: &str) -> bool {
        self.lead == 0 && text.len() >= MIN_BYTES && self.text == text
    }

    /// The same, to be looked for in text from which these characters have been taken.
    pub(super) fn without(&self, dropped: &[char]) -> Self {
        let lead = self.text[..self.lead].replace(dropped, "").len();
        Self { text: self.text.replace(dropped, ""), lead, exempt: self.exempt.clone() }
    }

    pub fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Span> + 'a {
        let is_common = (self.lead == 0 && self.text.len() < WORD_BYTES)
            || COMMON_WORDS.iter().any(|word| word.eq_ignore_ascii_case(&self.text));
        let is_distinct = self.lead == 0 && self.text.len() >= DISTINCT_BYTES;
        let whole = text.match_indices(&self.text).map(|(at, found)| at..at + found.len());
        let whole = whole.filter(move |span| {
            let ends_word = !text[span.end..].starts_with(|c: char| c.is_ascii_alphanumeric());
            is_distinct || (starts_word(text, span.start) && ends_word)
        });
        // A limit on length must not leave the start of a secret behind.
        let cuts = text.match_indices('…').map(|(at, _)| at).chain([text.len()]);
        let cut_short = cuts.filter_map(move |end| {
            let mut starts = end.saturating_sub(self.text.len())..=end.checked_sub(DISTINCT_BYTES)?;
            let start =
                starts.find(|&start| self.text.as_bytes().starts_with(&text.as_bytes()[start..end]))?;
            Some(start..end)
        });
        let found = (!is_common).then(|| whole.chain(is_distinct.then_some(cut_short).into_iter().flatten()));
        let is_ordinary = move |span: &Span| self.exempt.iter().any(|it| it.surround(text, span));
        found
            .into_iter()
            .flatten()
            .filter(move |span| !is_ordinary(span))
            .map(|span| span.start + self.lead..span.end)
    }
}
