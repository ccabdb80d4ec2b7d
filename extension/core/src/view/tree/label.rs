//! What an agent knows an element by.

use std::fmt;

use lendtab_protocol::text::push_quoted;
use lendtab_protocol::trace::Descriptor;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Label {
    pub role: &'static str,
    pub name: String,
    /// Stands in for a missing name.
    pub(crate) hint: String,
    /// Tells it from its twins.
    pub(crate) context: String,
    pub(crate) own_words: Option<Box<OwnWords>>,
}

/// The name of a row without those of the controls in it, which have their own lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct OwnWords {
    pub text: String,
    /// The first name that was taken out.
    pub first_part: String,
}

impl Label {
    pub fn descriptor(self) -> Descriptor {
        let Self { role, name, hint, context, .. } = self;
        Descriptor { role: role.into(), name, hint, ctx: context, ..Default::default() }
    }

    pub(crate) fn write_identity(&self, out: &mut String) {
        self.write_named(out, &self.name);
    }

    /// For a line that has those of its parts under it.
    pub(crate) fn write_own_identity(&self, out: &mut String) {
        self.write_named(out, self.own_words.as_ref().map_or(&self.name, |own| &own.text));
    }

    fn write_named(&self, out: &mut String, name: &str) {
        out.push_str(self.role);
        if !name.is_empty() {
            out.push(' ');
            push_quoted(out, name);
        }
    }

    pub(crate) fn write_context(&self, out: &mut String) {
        push_note(out, "ctx: ", &self.context);
        push_note(out, "hint: ", &self.hint);
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        self.write_identity(&mut text);
        self.write_context(&mut text);
        f.write_str(&text)
    }
}

/// Writes ` [kind text]`, where the text cannot close the bracket, open a quotation or pass for a ref.
pub(crate) fn push_note(out: &mut String, kind: &str, text: &str) {
    if text.is_empty() {
        return;
    }
    out.extend([" [", kind]);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        out.push(match c {
            '[' => '(',
            ']' => ')',
            '"' => '\'',
            '@' if chars.peek() == Some(&'e') => '＠',
            c if lendtab_protocol::text::is_unsafe(c) => ' ',
            c => c,
        });
    }
    out.push(']');
}
