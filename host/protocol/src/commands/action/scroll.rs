//! Scrolling.

use std::fmt;

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::ActionResult;
use crate::Target;
use crate::policy::{
    CallInfo, ClientPolicy, Inputs, Policy, ResultInfo, declare, declare_client, declare_replies,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    Down,
    Up,
    Left,
    Right,
    Top,
    Bottom,
}

/// Scroll the page or a box, by pages or to an end
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Scroll {
    #[command(flatten)]
    pub target: Target,
    /// Which way
    #[arg(long, value_enum, default_value_t)]
    pub direction: Direction,
    /// How many pages
    #[arg(long, default_value_t = 1.0, value_parser = super::pointer::finite)]
    pub pages: f64,
}

/// Where the box stands, and how far it can go.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Scrolled {
    #[serde(flatten)]
    pub acted: ActionResult,
    pub scroll_x: f64,
    pub scroll_y: f64,
    pub max_x: f64,
    pub max_y: f64,
}

impl fmt::Display for Scrolled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { acted, scroll_x, scroll_y, max_x, max_y } = self;
        acted.write(f, format_args!("position=({scroll_x}, {scroll_y}) max=({max_x}, {max_y})"))
    }
}

/// Bring an element into view
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct ScrollTo {
    #[command(flatten)]
    pub target: Target,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Revealed {
    #[serde(flatten)]
    pub acted: ActionResult,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl fmt::Display for Revealed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { acted, x, y, width, height } = self;
        acted.write(f, format_args!("bounds=({x}, {y}, {width}, {height})"))
    }
}

declare! {
    Scroll: Policy::INPUT, |it| CallInfo::on("Scroll", &it.target);
    ScrollTo: Policy::INPUT, |it| CallInfo::on("Scroll to", &it.target);
}

declare_replies! {
    Scrolled, Revealed: |it| ResultInfo::of_action(&it.acted);
}

declare_client! {
    Scroll: ClientPolicy::ACTION;
    ScrollTo: ClientPolicy::ACTION, inputs = |it| Inputs::needing(&it.target);
}
