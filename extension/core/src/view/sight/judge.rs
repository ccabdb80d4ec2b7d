//! Goes through one document from the outside in, narrowing what can show.

use std::collections::BTreeMap;

use super::Unseen;
use super::colour::{self, Rgb};
use crate::view::capture::messages::{Capture, Facts};
use crate::view::capture::paint::{Area, Clip, Effects};

/// Anything fainter is transparent.
const MIN_OPACITY: f64 = 0.05;
/// Less than this many pixels across or down is a sliver, such as the box of text for screen readers.
const MIN_SIDE: f64 = 2.0;
/// The square pixels that a letter of about 3 px takes.
const MIN_AREA_PER_LETTER: f64 = 8.0;
/// The most by which borders make a frame's element larger than its viewport.
const MAX_FRAME_BORDER: f64 = 8.0;

/// What a frame's document gets from the element that holds it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Setting {
    unseen: Option<Unseen>,
    opacity: f64,
    background: Option<Rgb>,
    /// The size of the element, and what shows of it from the corner of its content.
    opening: Option<([f64; 2], Area)>,
}

impl Default for Setting {
    fn default() -> Self {
        Self { unseen: None, opacity: 1.0, background: None, opening: None }
    }
}

pub(crate) struct Sight {
    /// By node.
    pub unseen: Vec<Option<Unseen>>,
    /// By the node that holds the frame.
    pub frames: BTreeMap<u32, Setting>,
}

/// What holds for all that is drawn in an element.
#[derive(Clone, Copy)]
struct Scope {
    /// Nothing inside can undo this.
    unseen: Option<Unseen>,
    opacity: f64,
    /// What the viewport can be scrolled over.
    reach: Area,
    /// What the boxes around let through.
    overflow: Area,
    /// What `clip` and `clip-path` let through, which positioning does not escape.
    limit: Area,
}

/// Most nodes share their parent's.
struct Scopes {
    all: Vec<Scope>,
    /// For each node, the scope that it is drawn in and the one that it gives its content.
    by_node: Vec<[u32; 2]>,
}

impl Scopes {
    fn of(&self, node: usize) -> &Scope {
        &self.all[self.by_node[node][0] as usize]
    }

    fn add(&mut self, scope: Scope) -> u32 {
        self.all.push(scope);
        self.all.len() as u32 - 1
    }
}

/// What a node's own evidence, and then its content, has shown.
#[derive(Clone, Copy, Default)]
struct Finding {
    /// None until something has been measured.
    own: Option<Option<Unseen>>,
    content: Option<Option<Unseen>>,
}

pub(crate) fn judge(capture: &Capture, setting: Setting) -> Sight {
    let count = capture.nodes.len() / 3;
    let parent = |node: usize| Some(capture.nodes[node * 3] as usize).filter(|&parent| parent < node);
    let string = |node: usize| capture.strings.get(capture.nodes[node * 3 + 1] as u32);
    let Some(scopes) = scopes(capture, setting) else {
        return Sight { unseen: vec![setting.unseen; count], frames: BTreeMap::new() };
    };
    let mut findings = vec![Finding::default(); count];
    for row in capture.boxes.chunks_exact(5).filter(|row| (row[0] as usize) < count) {
        let [left, top, width, height] = [row[1], row[2], row[3], row[4]];
        let (node, bounds) = (row[0] as usize, Area { left, top, right: left + width, bottom: top + height });
        // These are drawn by another element, and a line has no thickness of its own.
        let own = match string(node) {
            "option" | "optgroup" | "area" | "br" | "html" | "body" => continue,
            "line" | "path" | "polyline" => scopes.of(node).place(Area {
                right: bounds.right + 2.0,
                bottom: bounds.bottom + 2.0,
                ..bounds
            }),
            _ if width.min(height) < 1.0 || width.max(height) <= MIN_SIDE => Some(Unseen::Tiny),
            _ => scopes.of(node).place(bounds),
        };
        findings[node].own = Some(own);
    }
    for row in capture.paint.texts.chunks_exact(6).filter(|row| (row[0] as usize) < count) {
        let (node, bounds) =
            (row[0] as usize, Area { left: row[1], top: row[2], right: row[3], bottom: row[4] });
        let letters = string(node).chars().filter(|c| c.is_alphanumeric()).count().max(1);
        let is_tiny = row[5] < MIN_AREA_PER_LETTER * letters as f64;
        findings[node].own = Some(if is_tiny { Some(Unseen::Tiny) } else { scopes.of(node).place(bounds) });
    }
    for node in capture.paint.plain.iter().map(|&node| node as usize).filter(|&node| node < count) {
        findings[node].own = Some(None);
    }
    let mut backgrounds = BTreeMap::new();
    for ink in capture.paint.inks.iter().filter(|ink| (ink.node as usize) < count) {
        let node = ink.node as usize;
        let background = ink.behind.as_ref().and_then(|layers| colour::flatten(layers, setting.background));
        let opacity = scopes.of(node).opacity;
        if !facts(capture, node).contains(Facts::TEXT) {
            backgrounds.insert(ink.node, background);
        } else if colour::alpha(ink.ink) * opacity < MIN_OPACITY {
            findings[node].own = Some(Some(Unseen::Transparent));
        } else if background.is_some_and(|background| !colour::stands_out(ink.ink, opacity, background)) {
            findings[node].own = Some(findings[node].own.flatten().or(Some(Unseen::SameColour)));
        }
    }

    // An element shows if its box does, or anything in it. One that was not measured goes by its parent.
    let mut verdicts = vec![None; count];
    for node in (0..count).rev() {
        if facts(capture, node).contains(Facts::UNRENDERED) {
            continue;
        }
        let Finding { own, content } = findings[node];
        let own = scopes.of(node).unseen.map(Some).or(own);
        verdicts[node] = if content == Some(None) { content } else { own.or(content) };
        let is_shown = !facts(capture, node).contains(Facts::INVISIBLE) || content == Some(None);
        if let (Some(verdict), Some(parent)) = (verdicts[node].filter(|_| is_shown), parent(node)) {
            let so_far = &mut findings[parent].content;
            *so_far = Some(verdict.filter(|_| *so_far != Some(None)));
        }
    }
    let mut unseen = Vec::with_capacity(count);
    for (node, verdict) in verdicts.into_iter().enumerate() {
        unseen.push(verdict.unwrap_or_else(|| parent(node).and_then(|parent| unseen[parent])));
    }
    let setting = |(node, background): (u32, _)| {
        let scope = *scopes.of(node as usize);
        let opening = opening_of(capture, node, scope);
        (node, Setting { unseen: unseen[node as usize], opacity: scope.opacity, background, opening })
    };
    Sight { frames: backgrounds.into_iter().map(setting).collect(), unseen }
}

fn opening_of(capture: &Capture, frame: u32, scope: Scope) -> Option<([f64; 2], Area)> {
    let row = capture.boxes.chunks_exact(5).find(|row| row[0] == f64::from(frame))?;
    let inset = capture.frames.iter().find(|slot| slot.node == frame)?.inset.map(f64::from);
    let (x, y) = (row[1] + inset[0], row[2] + inset[1]);
    let Area { left, top, right, bottom } = scope.overflow.within(scope.limit).within(scope.reach);
    Some(([row[3], row[4]], Area { left: left - x, top: top - y, right: right - x, bottom: bottom - y }))
}

fn facts(capture: &Capture, node: usize) -> Facts {
    Facts::from_bits_truncate(capture.nodes[node * 3 + 2] as u32)
}

fn scopes(capture: &Capture, setting: Setting) -> Option<Scopes> {
    let paint = &capture.paint;
    let [right, bottom] = capture.viewport.map(f64::from);
    let viewport = Area { left: 0.0, top: 0.0, right, bottom };
    // A dialog takes scrolling away only while it is open.
    let is_modal = |node| facts(capture, node).contains(Facts::MODAL);
    let has_dialog = || !capture.hits.is_empty() || (0..capture.nodes.len() / 3).any(is_modal);
    let reach = paint.reach?.with_sides_of(viewport, [paint.locked[0], paint.locked[1] && !has_dialog()]);
    // A frame that is scaled or turned has other coordinates than its element.
    let is_upright =
        |[width, height]: [f64; 2]| (width - right).abs().max((height - bottom).abs()) <= MAX_FRAME_BORDER;
    let opening =
        setting.opening.filter(|&(size, _)| is_upright(size)).map_or(Area::EVERYWHERE, |(_, area)| area);
    let scrolls = [reach.width() > right, reach.height() > bottom];
    let (overflow, limit) = (Area::EVERYWHERE, opening.with_sides_of(Area::EVERYWHERE, scrolls));
    let document = Scope { unseen: setting.unseen, opacity: setting.opacity, reach, overflow, limit };

    let mut effects = paint.effects.iter().peekable();
    let mut clips = paint.clips.iter().peekable();
    let mut containers = paint.containers.iter().peekable();
    let mut scopes = Scopes { all: vec![document], by_node: Vec::with_capacity(capture.nodes.len() / 3) };
    for (node, row) in (0..).zip(capture.nodes.chunks_exact(3)) {
        let facts = facts(capture, node as usize);
        let inside = |outer: u32| scopes.by_node.get(outer as usize).map(|&[_, inner]| inner);
        let mut own = inside(row[0] as u32).filter(|_| !facts.contains(Facts::TOP_LAYER)).unwrap_or_default();
        if let Some((_, container)) = containers.next_if(|(it, _)| *it == node) {
            let free =
                Scope { reach: if facts.contains(Facts::FIXED) { viewport } else { reach }, ..document };
            let Scope { reach, overflow, .. } =
                container.and_then(inside).map_or(free, |it| scopes.all[it as usize]);
            own = scopes.add(Scope { reach, overflow, ..scopes.all[own as usize] });
        }
        if let Some(effects) = effects.next_if(|it| it.node == node) {
            let mut scope = scopes.all[own as usize];
            scope.apply(effects);
            own = scopes.add(scope);
        }
        let inner = clips.next_if(|it| it.node == node).map(|clip| scopes.all[own as usize].inside(clip));
        let inner = inner.map_or(own, |scope| scopes.add(scope));
        scopes.by_node.push([own, inner]);
    }
    Some(scopes)
}

impl Scope {
    fn apply(&mut self, effects: &Effects) {
        self.opacity *= effects.strength();
        self.limit = self.limit.within(effects.limit());
        self.unseen = (self.unseen)
            .or((self.opacity < MIN_OPACITY).then_some(Unseen::Transparent))
            .or(effects.faces_away.then_some(Unseen::TurnedAway))
            .or(effects.blurs().then_some(Unseen::Blurred));
    }

    fn inside(self, clip: &Clip) -> Self {
        let Clip { bounds, reach, .. } = *clip;
        let shown = Self { overflow: self.overflow.within(bounds), ..self };
        if reach == bounds || bounds.width().min(bounds.height()) < MIN_SIDE || self.place(bounds).is_some() {
            return shown;
        }
        // Scrolling brings its content to where the box itself shows.
        let scrolls = [reach.width() > bounds.width(), reach.height() > bounds.height()];
        Self {
            reach: self.reach.with_sides_of(Area::EVERYWHERE, scrolls),
            overflow: shown.overflow.with_sides_of(reach, scrolls),
            limit: self.limit.with_sides_of(Area::EVERYWHERE, scrolls),
            ..self
        }
    }

    /// Why something at `bounds` does not show.
    fn place(&self, bounds: Area) -> Option<Unseen> {
        let is_left = |part: Area| {
            part.width() >= MIN_SIDE.min(bounds.width()) && part.height() >= MIN_SIDE.min(bounds.height())
        };
        let unclipped = bounds.within(self.overflow).within(self.limit);
        if !is_left(unclipped) {
            return Some(Unseen::Clipped);
        }
        (!is_left(unclipped.within(self.reach))).then_some(Unseen::OutOfReach)
    }
}
