//! Pictures of a page.

use std::fmt;

use clap::{Args, ValueEnum, value_parser};
use serde::{Deserialize, Serialize};

use crate::policy::{
    CallInfo, ClientPolicy, PageNeed, Policy, Prints, ResultInfo, Shows, Summary, declare, declare_client,
    declare_replies,
};
use crate::{TabId, Target};

/// Save a picture of the viewport, an element or the whole page, and print its path
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TakeScreenshot {
    #[command(flatten)]
    #[serde(flatten)]
    pub wanted: Screenshot,
    /// Fail if the browser draws nothing, rather than redraw the page
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
}

/// Save a picture of the viewport, an element or the whole page, and print its path
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Screenshot {
    #[command(flatten)]
    pub target: Target,
    /// Write to this file
    #[arg(long, value_name = "FILE")]
    pub out: Option<String>,
    /// Scroll through the page, up to 16,000 px of it
    #[arg(long)]
    pub full_page: bool,
    /// Whether to follow a page that grows as it scrolls [default: follow]
    #[arg(long, requires = "full_page")]
    pub scope: Option<PageScope>,
    /// Draw each control's ref on the picture
    #[arg(long)]
    pub annotate: bool,
    /// [default: png, or jpeg with --quality or a .jpg file]
    #[arg(long)]
    pub format: Option<ImageFormat>,
    /// JPEG quality, 1 to 100 [default: 80]
    #[arg(long, value_parser = value_parser!(u8).range(1..=100))]
    pub quality: Option<u8>,
    /// Shrink until no side is longer than this
    #[arg(long, value_name = "PX", value_parser = value_parser!(u32).range(16..))]
    pub max_size: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PageScope {
    #[default]
    Follow,
    Current,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageFormat {
    #[default]
    Png,
    #[value(alias = "jpg")]
    Jpeg,
}

impl Screenshot {
    pub fn chosen_format(&self) -> ImageFormat {
        let out = self.out.as_deref().unwrap_or_default().to_lowercase();
        let implied = self.quality.is_some() || out.ends_with(".jpg") || out.ends_with(".jpeg");
        self.format.unwrap_or(if implied { ImageFormat::Jpeg } else { ImageFormat::Png })
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScreenshotImage {
    pub tab_id: TabId,
    pub width: u32,
    pub height: u32,
    pub format: ImageFormat,
    pub byte_size: usize,
    /// Pixels of the picture for each CSS pixel.
    pub scale: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<PageScope>,
    /// Part of the page or element is missing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The refs that are drawn on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refs: Vec<String>,
    /// The picture in base64, until the client has written it to `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl fmt::Display for ScreenshotImage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.path {
            Some(path) => f.write_str(path),
            None => write!(f, "tab={} {}x{} scale={}", self.tab_id, self.width, self.height, self.scale),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PictureSource {
    #[default]
    Browser,
    /// By Lendtab, from the live document.
    Redrawn,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TakenScreenshot {
    #[serde(flatten)]
    pub image: ScreenshotImage,
    pub source: PictureSource,
    /// The parts of a redrawn picture that are not as the browser would draw them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

impl TakenScreenshot {
    pub fn new(image: ScreenshotImage, source: PictureSource, gaps: Vec<String>) -> Self {
        Self { image, source, gaps }
    }

    pub fn redrawing_note(&self) -> String {
        let lead = "the tab is hidden, so this picture is redrawn from the live page";
        if self.gaps.is_empty() { lead.into() } else { format!("{lead}; in it, {}", self.gaps.join("; ")) }
    }
}

impl fmt::Display for TakenScreenshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.image.fmt(f)
    }
}

declare! {
    TakeScreenshot: Policy { needs: PageNeed::Answer, shows: Shows::Picture, ..Policy::PAGE_READ },
        |it| CallInfo::on("Take a picture of", &it.wanted.target);
}

declare_replies! {
    TakenScreenshot: |it| ResultInfo::in_tab(it.image.tab_id);
}

declare_client! {
    TakeScreenshot: ClientPolicy { paths: &["out"], prints: Prints::BareValue, ..ClientPolicy::READ },
        summary = |it| Summary { written: it.image.path.clone(), screenshots: vec![it.image], ..Default::default() };
}
