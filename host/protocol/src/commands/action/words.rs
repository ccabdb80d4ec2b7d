//! Selecting words, and pasting.

use std::fmt;

use clap::{Args, ValueEnum, value_parser};
use serde::{Deserialize, Serialize};

use super::{ActionResult, Text};
use crate::Target;
use crate::policy::{
    CallInfo, ClientPolicy, Input, Inputs, Policy, ResultInfo, Wording, declare, declare_client,
    declare_replies,
};
use crate::text::quote;

/// Select words in a field, an editor or the page, or put the caret beside them
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SelectText {
    #[command(flatten)]
    pub target: Target,
    /// The words to look for, in the target or the whole page
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub text: String,
    /// Which of several matches, from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub nth: Option<u32>,
    /// Select nothing, and put the caret on this side of them
    #[arg(long, value_enum)]
    pub caret: Option<Side>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Before,
    After,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextSelected {
    #[serde(flatten)]
    pub acted: ActionResult,
    /// How often the words occur.
    pub matches: usize,
}

impl TextSelected {
    pub fn new(acted: ActionResult, matches: usize) -> Self {
        Self { acted, matches }
    }
}

impl fmt::Display for TextSelected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.acted.write(f, format_args!("matches={}", self.matches))
    }
}

/// Paste text, a block of cells or formatted text at once, into the target or wherever focus is
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[command(mut_arg("value", |it| it.required_unless_present("html")))]
#[non_exhaustive]
pub struct Paste {
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub text: Text,
    /// Formatted text, as HTML; with nothing after it, --value or --value-file is the HTML
    #[arg(long, value_name = "HTML", num_args = 0..=1, default_missing_value = "")]
    pub html: Option<String>,
}

/// Where the caret or the selection is, by the text round it. Each part is cut, and masked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TextPlace {
    pub before: String,
    /// Empty for a caret.
    pub selected: String,
    pub after: String,
    /// The length of all that is selected.
    pub characters: usize,
}

/// As `"Open at " ["nine"] " on Saturday"`, or with `|` for a caret.
impl fmt::Display for TextPlace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let middle = match self.characters {
            0 => "|".into(),
            all if all > self.selected.chars().count() => {
                format!("[{} ({all} characters)]", quote(&self.selected))
            }
            _ => format!("[{}]", quote(&self.selected)),
        };
        let side = |text: &String| (!text.is_empty()).then(|| quote(text));
        let parts: Vec<_> =
            [side(&self.before), Some(middle), side(&self.after)].into_iter().flatten().collect();
        f.write_str(&parts.join(" "))
    }
}

declare! {
    SelectText: Policy::INPUT, |it| CallInfo::on("Select text in", &it.target);
    Paste: Policy { secret_argument: Some("/text/value"), ..Policy::INPUT },
        |it| CallInfo::worded(Wording::VerbOr("Paste into", "Paste text"))
            .at(&it.target)
            .sending(Input::Filled(it.text.value.clone().unwrap_or_default()));
}

declare_replies! {
    TextSelected: |it| ResultInfo::of_action(&it.acted);
}

declare_client! {
    SelectText: ClientPolicy::ACTION;
    Paste: ClientPolicy { paths: &["value_file"], ..ClientPolicy::ACTION },
        inputs = |it| Inputs { text: Some(&mut it.text), ..Default::default() };
}
