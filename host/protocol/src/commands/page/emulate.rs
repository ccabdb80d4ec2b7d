//! Making a tab pass for another device.

use std::fmt;
use std::ops::Not;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum, value_parser};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::TabId;
use crate::policy::{
    CallInfo, ClientPolicy, HelpGroup, Policy, ResultInfo, ScopeFlags, declare, declare_client,
    declare_replies,
};
use crate::text::one_line;

pub struct Device {
    pub name: &'static str,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    /// The part of its user agent that is in brackets.
    pub platform: &'static str,
    pub is_phone: bool,
}

const IPHONE: &str = "iPhone; CPU iPhone OS 17_0 like Mac OS X";

pub const DEVICES: [Device; 7] = [
    device("iphone-14", 390, 844, 3.0, IPHONE),
    device("iphone-14-pro-max", 430, 932, 3.0, IPHONE),
    device("iphone-se", 375, 667, 2.0, IPHONE),
    device("pixel-7", 412, 915, 2.625, "Linux; Android 14; Pixel 7"),
    device("galaxy-s23", 360, 780, 3.0, "Linux; Android 14; SM-S911B"),
    device("ipad-mini", 744, 1133, 2.0, "iPad; CPU OS 17_0 like Mac OS X"),
    device("galaxy-tab-s8", 800, 1280, 2.0, "Linux; Android 14; SM-X700"),
];

const fn device(name: &'static str, width: u32, height: u32, scale: f64, platform: &'static str) -> Device {
    Device { name, width, height, scale, platform, is_phone: width < 600 }
}

/// Give the tab another viewport, user agent, language or touch hints
#[derive(Debug, Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Emulate {
    /// A device; other flags override its values
    #[arg(long, value_parser = PossibleValuesParser::new(DEVICES.map(|device| device.name)))]
    pub device: Option<String>,
    /// Viewport width
    #[arg(long, value_parser = value_parser!(u32).range(1..=7680))]
    pub width: Option<u32>,
    /// Viewport height
    #[arg(long, value_parser = value_parser!(u32).range(1..=7680))]
    pub height: Option<u32>,
    /// Device pixel ratio, which an extension cannot change
    #[arg(long, hide = true)]
    pub dpr: Option<f64>,
    /// Say in client hints that the device is mobile
    #[arg(long)]
    pub mobile: bool,
    #[arg(long, hide = true, conflicts_with = "mobile")]
    pub no_mobile: bool,
    /// User agent
    #[arg(long)]
    pub ua: Option<String>,
    /// Such as de-DE,de;q=0.9
    #[arg(long, value_name = "LANGUAGES")]
    pub accept_language: Option<String>,
    /// Tell scripts that there is a touch screen
    #[arg(long)]
    pub touch: bool,
    #[arg(long, hide = true, conflicts_with_all = ["touch", "max_touch_points"])]
    pub no_touch: bool,
    /// Implies --touch [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=16))]
    pub max_touch_points: Option<u32>,
    /// Undo it all
    #[arg(long)]
    pub off: bool,
}

/// Give the tab another viewport, colour scheme, user agent or language, or take it offline
#[derive(Debug, Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EmulateTab {
    #[command(flatten)]
    #[serde(flatten)]
    pub basics: Emulate,
    /// What the page takes the person to prefer
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_scheme: Option<ColorScheme>,
    /// Have the page take it that they prefer less motion
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not")]
    pub reduced_motion: bool,
    #[arg(long, hide = true, conflicts_with = "reduced_motion")]
    #[serde(skip_serializing_if = "Not::not")]
    pub no_reduced_motion: bool,
    /// Fail the tab's requests, as if the network were down
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not")]
    pub offline: bool,
    /// Undo only --offline
    #[arg(long, conflicts_with = "offline")]
    #[serde(skip_serializing_if = "Not::not")]
    pub online: bool,
}

impl From<Emulate> for EmulateTab {
    fn from(basics: Emulate) -> Self {
        Self { basics, ..Default::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColorScheme {
    Light,
    Dark,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Emulation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device_scale_factor: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mobile: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accept_language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touch: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_touch_points: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Emulated {
    pub tab_id: TabId,
    pub cleared: bool,
    /// All that is in force, with the size that the viewport really has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied: Option<Emulation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_applied: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// All that is in force in a tab.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TabEmulation {
    #[serde(flatten)]
    pub device: Emulation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_scheme: Option<ColorScheme>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reduced_motion: Option<bool>,
    #[serde(skip_serializing_if = "Not::not")]
    pub offline: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EmulatedTab {
    pub tab_id: TabId,
    pub cleared: bool,
    /// With the size that was read back from the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied: Option<TabEmulation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_applied: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl fmt::Display for Emulated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { tab_id, cleared, applied, not_applied, note } = self.clone();
        let applied = applied.map(|device| TabEmulation { device, ..Default::default() });
        EmulatedTab { tab_id, cleared, applied, not_applied, note }.fmt(f)
    }
}

impl fmt::Display for EmulatedTab {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "emulate {} tab={}", if self.cleared { "off" } else { "ok" }, self.tab_id)?;
        for (name, value) in json!(self.applied).as_object().into_iter().flatten() {
            write!(f, " {name}={}", one_line(&value.to_string()))?;
        }
        self.not_applied.iter().try_for_each(|what| write!(f, "\nnot applied: {}", one_line(what)))?;
        self.note.iter().try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}

declare! {
    EmulateTab: Policy::PAGE_WRITE, |_| CallInfo::plain("Change the device that the page sees");
}

declare_replies! {
    EmulatedTab: |it| ResultInfo::in_tab(it.tab_id);
}

declare_client! {
    EmulateTab: ClientPolicy::new(HelpGroup::Debugging, ScopeFlags::PAGE_WRITE);
}
