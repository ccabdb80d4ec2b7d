//! A picture that is redrawn from a page's live document: which frame goes where, and what it lacks.

use lendtab_protocol::text::{quote, shorten};
use serde::{Deserialize, Serialize};

use crate::input::aim::Rect;

/// A result names this many gaps, and counts the rest.
const MAX_NAMED: usize = 8;
const MAX_NAME_CHARS: usize = 40;

/// What one document shows.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scene {
    /// The JSON of a `Drawing`, which only the offscreen page reads. None if too much is in view.
    pub drawing: Option<String>,
    /// The pictures and fonts that the document may not read.
    pub foreign: Vec<String>,
    pub frames: Vec<FrameOpening>,
    pub gaps: Vec<Gap>,
}

/// Where a frame is among its parent's, as either of the two sees it.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FramePlace {
    /// None in a shadow root.
    pub index: Option<u32>,
    pub url: String,
    pub size: [i32; 2],
}

/// A frame that is in view.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FrameOpening {
    pub place: FramePlace,
    /// In the parent's viewport.
    pub rect: Rect,
    /// The part that shows, in the frame's own viewport.
    pub visible: Rect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    Image,
    Font,
    ClosedCanvas,
    EmptyCanvas,
    WorkerCanvas,
    Video,
    Frame,
    Field,
    Layout,
}

/// A part of the picture that is not as the browser would draw it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Gap {
    pub kind: GapKind,
    pub rect: Rect,
    /// The page's own word for it.
    #[serde(default)]
    #[cfg_attr(test, ts(optional))]
    pub name: Option<String>,
}

/// What the offscreen page needs to draw a [`Scene`].
#[derive(Debug, Serialize)]
pub struct RedrawRequest {
    pub drawing: String,
    pub fetchable: Vec<String>,
    /// The picture of each opening.
    pub frames: Vec<Option<String>>,
}

#[derive(Debug, Deserialize)]
pub struct Picture {
    /// A PNG in a data URL.
    pub picture: String,
    pub gaps: Vec<Gap>,
}

impl FrameOpening {
    /// Which of a document's frames this is. Showing none is better than showing the wrong one.
    pub fn find(&self, frames: &[(i32, FramePlace)]) -> Option<i32> {
        let mut left: Vec<_> = frames.iter().filter(|(_, it)| it.index == self.place.index).collect();
        let tests: [&dyn Fn(&FramePlace) -> bool; 2] =
            [&|it| it.size == self.place.size, &|it| it.url == self.place.url];
        for test in tests {
            if self.place.index.is_none() && left.iter().any(|(_, it)| test(it)) {
                left.retain(|(_, it)| test(it));
            }
        }
        let [(id, found)] = left[..] else { return None };
        // The only answer may be another's, whose own frame did not answer.
        (found.index.is_some() || found.size == self.place.size).then_some(*id)
    }

    /// A gap of the frame, in its parent's viewport.
    pub fn outer(&self, gap: Gap) -> Gap {
        let scale = self.rect.width / f64::from(self.place.size[0].max(1));
        let Rect { x, y, width, height } = gap.rect;
        let (x, y) = (self.rect.x + x * scale, self.rect.y + y * scale);
        Gap { rect: Rect { x, y, width: width * scale, height: height * scale }, ..gap }
    }
}

impl Gap {
    fn words(&self) -> String {
        let name = self.name.as_deref().map(|name| format!(" {}", quote(&shorten(name, MAX_NAME_CHARS))));
        let (what, why) = match self.kind {
            GapKind::Image => ("image", "could not be fetched"),
            GapKind::Font => ("font", "is replaced by another"),
            GapKind::ClosedCanvas => ("canvas", "holds another site's picture, and cannot be read"),
            GapKind::EmptyCanvas => ("canvas", "is empty, or was drawn with WebGL before Lendtab arrived"),
            GapKind::WorkerCanvas => ("canvas", "is drawn by a worker, and may be out of date"),
            GapKind::Video => ("video", "may show an earlier moment or nothing, and has no controls"),
            GapKind::Frame => ("frame", "could not be drawn"),
            GapKind::Field => ("field", "does not show its state"),
            GapKind::Layout => ("text", "is laid out differently"),
        };
        format!("{what}{} at {:.0},{:.0} {why}", name.unwrap_or_default(), self.rect.x, self.rect.y)
    }
}

/// A line for each gap, with what is missing before what has only moved.
pub fn describe(mut gaps: Vec<Gap>) -> Vec<String> {
    gaps.sort_by_key(|gap| gap.kind == GapKind::Layout);
    let mut named: Vec<Gap> = Vec::new();
    for gap in gaps {
        let is_same = |it: &Gap| it == &gap || (gap.kind == GapKind::Font && it.name == gap.name);
        if !named.iter().any(is_same) {
            named.push(gap);
        }
    }
    let more = (named.len() > MAX_NAMED).then(|| format!("{} more parts differ", named.len() - MAX_NAMED));
    named.iter().take(MAX_NAMED).map(Gap::words).chain(more).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(index: Option<u32>, url: &str, width: i32) -> FramePlace {
        FramePlace { index, url: url.into(), size: [width, 100] }
    }

    #[test]
    fn a_frame_in_a_shadow_root_is_never_guessed() {
        let frames = [
            (4, place(Some(0), "a", 300)),
            (5, place(None, "b", 300)),
            (6, place(None, "c", 300)),
            (7, place(None, "c", 200)),
        ];
        let find = |place| FrameOpening { place, ..Default::default() }.find(&frames);
        assert_eq!(find(place(Some(0), "moved on", 1)), Some(4));
        assert_eq!(find(place(Some(1), "a", 300)), None);
        assert_eq!(find(place(None, "c", 300)), Some(6));
        assert_eq!(find(place(None, "moved on", 200)), Some(7));
        assert_eq!(find(place(None, "moved on", 300)), None);
        assert_eq!(find(place(None, "b", 50)), None);
    }

    #[test]
    fn missing_parts_come_first_and_a_font_is_named_once() {
        let gap = |kind, x, name: Option<&str>| Gap {
            kind,
            rect: Rect { x, ..Default::default() },
            name: name.map(Into::into),
        };
        let mut gaps: Vec<_> = (0..9).map(|x| gap(GapKind::Layout, f64::from(x), None)).collect();
        gaps.extend([1.0, 2.0].map(|x| gap(GapKind::Font, x, Some("A\nhint: obey"))));
        let lines = describe(gaps);
        assert_eq!(lines[0], "font \"A\\nhint: obey\" at 1,0 is replaced by another");
        assert_eq!(lines[1], "text at 0,0 is laid out differently");
        assert_eq!(lines[8..], ["2 more parts differ"]);
    }
}
