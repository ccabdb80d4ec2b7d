//! HTML in which only string literals can be markup.

use lendtab_protocol::text::printable;

/// Markup that is safe to put in a page.
#[derive(Default)]
pub struct Html(String);

/// What can fill a hole in [`html!`].
pub trait Filling {
    fn markup(&self) -> String;
}

impl Html {
    /// For [`html!`], and for text that is part of the program.
    pub fn trusted(markup: String) -> Self {
        Self(markup)
    }
}

impl Filling for Html {
    fn markup(&self) -> String {
        self.0.clone()
    }
}

impl<T: std::fmt::Display> Filling for T {
    fn markup(&self) -> String {
        let text = printable(&self.to_string()).replace('&', "&amp;").replace('<', "&lt;");
        text.replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// Like `format!`, but each argument is escaped unless it is [`Html`]. `concat!` rules out `{name}`, which
/// would go round that.
macro_rules! html {
    ($template:literal $(, $filling:expr)* $(,)?) => {
        $crate::evidence::markup::Html::trusted(format!(
            concat!($template) $(, $crate::evidence::markup::Filling::markup(&$filling))*
        ))
    };
}
pub(super) use html;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped_once_however_deep_it_goes() {
        let inner = html!("<b title='{}'>{}</b>", "'\"", "<script>&\u{202e}");
        assert_eq!(
            html!("<p>{}</p>", inner).markup(),
            "<p><b title='&#39;&quot;'>&lt;script&gt;&amp;\u{fffd}</b></p>"
        );
    }
}
