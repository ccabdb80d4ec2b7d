//! All that is known of one element.

use std::collections::BTreeMap;
use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::policy::{CallInfo, ClientPolicy, Policy, ResultInfo, declare, declare_client, declare_replies};
use crate::text::safe_json;
use crate::{TabId, Target};

/// Give one element's role, name, states, box and link target, or also its styles and source
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InspectElement {
    #[command(flatten)]
    pub target: Target,
    /// Add its computed colours and font, and each layout style that is not at its default
    #[arg(long)]
    pub styles: bool,
    /// Add this computed style, such as transition or --brand
    #[arg(long, value_name = "PROPERTY", allow_hyphen_values = true)]
    pub style: Vec<String>,
    /// Add its component and source file, in a development build of React, Vue or Svelte
    #[arg(long)]
    pub source: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct InspectedElement {
    #[serde(flatten)]
    pub element: Inspected,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub styles: Option<BTreeMap<String, String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<ComponentSource>,
}

/// Where an element is written. The page says so, and could say anything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ComponentSource {
    pub framework: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub component: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// The library's component that is used there, if that draws the element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// The components that use this one, nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<String>,
    /// The framework did not make the element itself, and this is the nearest around it that it did.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub of_ancestor: bool,
}

/// Such as `Detail (src/Detail.jsx:7)`.
impl fmt::Display for ComponentSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = format!("{}{}", self.file, self.line.map(|line| format!(":{line}")).unwrap_or_default());
        match (self.component.as_str(), place.as_str()) {
            (only, "") | ("", only) => f.write_str(only),
            (component, place) => write!(f, "{component} ({place})"),
        }
    }
}

impl fmt::Display for InspectedElement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&safe_json(&serde_json::to_string(self).map_err(|_| fmt::Error)?))
    }
}

/// [`InspectElement`] as it was first released.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Inspect {
    #[command(flatten)]
    pub target: Target,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Inspected {
    pub tab_id: TabId,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub tag: String,
    pub role: String,
    /// The accessible name, which a hidden element does not have.
    pub name: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    pub states: Vec<String>,
    pub visible: bool,
    pub in_viewport: bool,
    #[serde(rename = "box")]
    pub bounds: Option<Bounds>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub href: Option<String>,
    /// Absent in the top frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame_url: Option<String>,
}

/// CSS pixels from the corner of the tab's viewport.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Bounds {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// One line of JSON, since the answer is a record.
impl fmt::Display for Inspected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&safe_json(&serde_json::to_string(self).map_err(|_| fmt::Error)?))
    }
}

declare! {
    InspectElement: Policy::PAGE_READ, |it| CallInfo::on("Look at", &it.target);
}

declare_replies! {
    InspectedElement: |it| ResultInfo::in_tab(it.element.tab_id);
}

declare_client! {
    InspectElement: ClientPolicy::READ;
}
