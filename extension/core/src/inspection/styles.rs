//! Which of an element's computed styles are worth an agent's tokens.

use std::collections::BTreeMap;

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result};

const MAX_NAMED: usize = 50;
const MAX_VALUE_CHARS: usize = 300;

/// Each with the values that go without saying, between bars.
const USUAL: &[(&str, &str)] = &[
    ("display", ""),
    ("color", ""),
    ("font-family", ""),
    ("font-size", ""),
    ("font-weight", "400"),
    ("font-style", "normal"),
    ("line-height", "normal"),
    ("letter-spacing", "normal"),
    ("text-align", "start"),
    ("text-decoration-line", "none"),
    ("text-transform", "none"),
    ("text-overflow", "clip"),
    ("white-space", "normal"),
    ("overflow-wrap", "normal"),
    ("word-break", "normal"),
    ("direction", "ltr"),
    ("background-color", "rgba(0, 0, 0, 0)"),
    ("background-image", "none"),
    ("color-scheme", "normal"),
    ("opacity", "1"),
    ("visibility", "visible"),
    ("box-shadow", "none"),
    ("filter", "none"),
    ("clip-path", "none"),
    ("transform", "none"),
    ("translate", "none"),
    ("scale", "none"),
    ("rotate", "none"),
    ("animation-name", "none"),
    ("box-sizing", "content-box"),
    ("width", "auto"),
    ("height", "auto"),
    ("min-width", "0px|auto"),
    ("min-height", "0px|auto"),
    ("max-width", "none"),
    ("max-height", "none"),
    ("aspect-ratio", "auto"),
    ("object-fit", "fill"),
    ("margin", "0px"),
    ("padding", "0px"),
    ("border-width", "0px"),
    ("border-style", "none"),
    ("border-color", ""),
    ("border-radius", "0px"),
    ("overflow", "visible"),
    ("position", "static"),
    ("inset", "auto|0px"),
    ("z-index", "auto"),
    ("float", "none"),
    ("flex-direction", "row"),
    ("flex-wrap", "nowrap"),
    ("flex", "0 1 auto"),
    ("order", "0"),
    ("justify-content", "normal"),
    ("align-items", "normal"),
    ("align-self", "auto"),
    ("gap", "normal"),
    ("grid-template-columns", "none"),
    ("grid-area", "auto"),
    ("cursor", "auto|default"),
    ("pointer-events", "auto"),
];

/// The properties that a call asks for.
pub struct StyleRequest<'a> {
    pub usual: bool,
    pub named: &'a [String],
}

impl StyleRequest<'_> {
    pub fn properties(&self) -> Result<Vec<String>> {
        if self.named.len() > MAX_NAMED {
            return Err(Error::new(
                Reason::InvalidArgument,
                format!("--style names over {MAX_NAMED} properties"),
            ));
        }
        let usual = USUAL.iter().filter(|_| self.usual).map(|(name, _)| (*name).into());
        Ok(usual.chain(self.named.iter().cloned()).collect())
    }

    /// `computed` lacks what the browser does not know as a property.
    pub fn choose(&self, mut computed: BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
        if let Some(name) = self.named.iter().find(|name| !computed.contains_key(*name)) {
            let message = format!("{} is no CSS property", quote(&shorten(name, 60)));
            return Err(
                Error::new(Reason::InvalidArgument, message).with_hint("Spell it as a style sheet does.")
            );
        }
        let has_border = computed.get("border-width").is_some_and(|width| width != "0px");
        computed.retain(|name, value| {
            let is_default =
                |(usual, plain): &(&str, &str)| usual == name && plain.split('|').any(|it| it == value);
            let is_moot = !has_border && ["border-color", "border-style"].contains(&name.as_str());
            self.named.contains(name) || !(is_moot || value.is_empty() || USUAL.iter().any(is_default))
        });
        computed
            .values_mut()
            .for_each(|value| *value = shorten(&crate::secrets::mask(value), MAX_VALUE_CHARS));
        Ok(computed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_is_given_only_when_it_is_asked_for() {
        let computed = || {
            [
                ("color", "red"),
                ("opacity", "1"),
                ("margin", "0px"),
                ("border-width", "0px"),
                ("border-color", "red"),
            ]
            .map(|(name, value)| (name.into(), value.into()))
            .into()
        };
        let chosen = StyleRequest { usual: true, named: &["opacity".into()] }.choose(computed()).unwrap();
        assert_eq!(chosen.keys().collect::<Vec<_>>(), ["color", "opacity"]);
        assert!(StyleRequest { usual: false, named: &["colour".into()] }.choose(computed()).is_err());
    }
}
