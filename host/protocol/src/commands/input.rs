//! Using the keyboard and form fields.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::{Acted, Held};
use crate::text::quote;
use crate::{Millis, Target};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Text {
    /// The text
    #[arg(long, allow_hyphen_values = true, required_unless_present = "value_file")]
    pub value: Option<String>,
    /// Take the text from a file, or from standard input with -
    #[arg(long, value_name = "FILE", conflicts_with = "value")]
    pub value_file: Option<String>,
}

/// Replace the value of a field or editor, and read it back
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Fill {
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub text: Text,
    /// Append instead
    #[arg(long)]
    pub no_clear: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Filled {
    #[serde(flatten)]
    pub acted: Acted,
    pub value_length: usize,
    /// What the field holds, if the page formatted the value its own way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reformatted: Option<String>,
}

impl fmt::Display for Filled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let reformatted = self.reformatted.as_deref().map(|value| format!(" reformatted={}", quote(value)));
        self.acted.write(f, format_args!("length={}{}", self.value_length, reformatted.unwrap_or_default()))
    }
}

/// Choose options in a select, combobox or listbox
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Select {
    #[command(flatten)]
    pub target: Target,
    /// An option's value or label; repeat for several
    #[arg(long = "value", value_name = "VALUE", required = true, allow_hyphen_values = true)]
    pub values: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Selected {
    #[serde(flatten)]
    pub acted: Acted,
    pub multiple: bool,
    pub selected_values: Vec<String>,
    pub selected_labels: Vec<String>,
}

impl fmt::Display for Selected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |items: &[String]| items.iter().map(|item| quote(item)).collect::<Vec<_>>().join(", ");
        let (values, labels) = (list(&self.selected_values), list(&self.selected_labels));
        self.acted.write(f, format_args!("multiple={} values=[{values}] labels=[{labels}]", self.multiple))
    }
}

/// Press a key, on the target or wherever focus is
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Press {
    /// Such as Enter, Tab or Ctrl+A
    pub key: String,
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub held: Held,
    /// How long to hold the key down
    #[arg(long, value_name = "DURATION")]
    pub hold_ms: Option<Millis>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Pressed {
    #[serde(flatten)]
    pub acted: Acted,
    pub key: String,
    pub code: String,
    pub modifiers: Vec<String>,
}

impl fmt::Display for Pressed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.acted.write(f, format_args!("key={} code={}", self.key, self.code))
    }
}
