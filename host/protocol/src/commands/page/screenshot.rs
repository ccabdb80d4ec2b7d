//! Pictures of a page.

use std::fmt;

use clap::{Args, ValueEnum, value_parser};
use serde::{Deserialize, Serialize};

use crate::commands::Bounds;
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
    /// Say what differs from this earlier picture, and mark it on a copy of the new one
    #[arg(long, value_name = "FILE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare: Option<String>,
    /// Write that copy to this file
    #[arg(long, value_name = "FILE", requires = "compare")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<String>,
    /// Redraw even a page that shows, to be like the picture that it is compared with.
    #[arg(skip)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redraw: bool,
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

const REDRAWN_COMMENT: &[u8] = b"Redrawn by Lendtab";
const PNG_COMMENT_START: &[u8] = b"\0\0\0\x1atEXtComment\0";
const PNG_COMMENT_CRC: u32 = 0x8820b923;
const PNG_HEADER_BYTES: usize = 33;
const JPEG_COMMENT_START: &[u8] = b"\xff\xfe\0\x14";

impl PictureSource {
    /// Has the file of a redrawn picture say so in a comment, for whoever compares with it later.
    pub fn note_in(self, file: &mut Vec<u8>) {
        let (at, comment) = match file[..] {
            _ if self == Self::Browser => return,
            [0xff, 0xd8, _, _, high, low, ..] => (
                4 + usize::from(u16::from_be_bytes([high, low])),
                [JPEG_COMMENT_START, REDRAWN_COMMENT].concat(),
            ),
            _ => (
                PNG_HEADER_BYTES,
                [PNG_COMMENT_START, REDRAWN_COMMENT, &PNG_COMMENT_CRC.to_be_bytes()].concat(),
            ),
        };
        let at = at.min(file.len());
        file.splice(at..at, comment);
    }

    /// A file that does not say is taken to be a browser's.
    pub fn noted_in(file: &[u8]) -> Self {
        let says = file.windows(REDRAWN_COMMENT.len()).take(4096).any(|it| it == REDRAWN_COMMENT);
        if says { Self::Redrawn } else { Self::Browser }
    }
}

/// How a picture differs from an earlier one, in its own pixels.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Comparison {
    pub changed_pixels: u64,
    /// From 0 to 1, of the area that either picture covers.
    pub changed_share: f64,
    pub box_count: usize,
    /// The largest of them.
    pub boxes: Vec<Bounds>,
    /// The new picture with the changes marked, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<ScreenshotImage>,
    /// Why the two are not like for like.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { changed_pixels, box_count, .. } = *self;
        match self.changed_share * 100.0 {
            _ if changed_pixels == 0 => f.write_str("compared: no change")?,
            ..0.01 => write!(f, "compared: changed=<0.01% pixels={changed_pixels} boxes={box_count}")?,
            percent => {
                write!(f, "compared: changed={percent:.2}% pixels={changed_pixels} boxes={box_count}")?
            }
        }
        self.marked.iter().flat_map(|it| &it.path).try_for_each(|path| write!(f, " marked={path}"))?;
        for Bounds { x, y, width, height } in &self.boxes {
            write!(f, "\n  x={x} y={y} width={width} height={height}")?;
        }
        if box_count > self.boxes.len() {
            write!(f, "\n  and {} smaller", box_count - self.boxes.len())?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {warning}"))
    }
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
}

impl TakenScreenshot {
    pub fn new(image: ScreenshotImage, source: PictureSource, gaps: Vec<String>) -> Self {
        Self { image, source, gaps, comparison: None }
    }

    pub fn redrawing_note(&self) -> String {
        self.with_gaps("the tab is hidden, so this picture is redrawn from the live page")
    }

    pub fn with_gaps(&self, lead: &str) -> String {
        if self.gaps.is_empty() { lead.into() } else { format!("{lead}; in it, {}", self.gaps.join("; ")) }
    }
}

impl fmt::Display for TakenScreenshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.image.fmt(f)?;
        self.comparison.iter().try_for_each(|comparison| write!(f, "\n{comparison}"))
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
    TakeScreenshot: ClientPolicy { paths: &["out", "compare", "marked"], prints: Prints::BareValue, ..ClientPolicy::READ },
        summary = |it| Summary {
            written: it.image.path.clone(),
            screenshots: [it.image].into_iter().chain(it.comparison.and_then(|it| it.marked)).collect(),
            ..Default::default()
        };
}
