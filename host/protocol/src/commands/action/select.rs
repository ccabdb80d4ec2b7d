//! Choosing options.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::ActionResult;
use crate::Target;
use crate::policy::{
    CallInfo, ClientPolicy, InBatch, Inputs, Policy, ResultInfo, Wording, declare, declare_client,
    declare_replies,
};
use crate::text::quote;
use crate::trace::Selection;

/// Choose options in a select, combobox, listbox or menu
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SelectOptions {
    #[command(flatten)]
    pub target: Target,
    /// An option's label; repeat for several
    #[arg(
        long = "option",
        value_name = "LABEL",
        required_unless_present = "values",
        allow_hyphen_values = true
    )]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Instead, an option's value, or failing that its label
    #[arg(long = "value", value_name = "VALUE", conflicts_with = "options", allow_hyphen_values = true)]
    pub values: Vec<String>,
    /// What a replay sends in place of either.
    #[arg(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recorded: Vec<Selection>,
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
    pub acted: ActionResult,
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

declare! {
    SelectOptions: Policy::INPUT, |it| CallInfo::worded(Wording::CHOOSE).at(&it.target);
}

declare_replies! {
    Selected: |it| ResultInfo::of_action(&it.acted);
}

declare_client! {
    SelectOptions: ClientPolicy { in_batch: InBatch::SetsValue, ..ClientPolicy::ACTION },
        inputs = |it| Inputs::needing(&it.target);
}
