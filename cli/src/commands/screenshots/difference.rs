//! Where two pictures differ.

use lendtab_protocol::commands::Bounds;

use super::pixels::Pixels;

/// Changes in squares of this side that touch belong to one box, as do the letters of a line.
const CELL: usize = 12;
const MARK_COLOUR: [u8; 3] = [255, 0, 128];
const OUTLINE_GAP: usize = 2;
const OUTLINE_WIDTH: usize = 2;

/// `right` and `bottom` are just outside it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Area {
    left: usize,
    top: usize,
    right: usize,
    bottom: usize,
}

impl Area {
    fn with(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    fn size(self) -> usize {
        (self.right - self.left) * (self.bottom - self.top)
    }

    fn grown(self, by: usize) -> Self {
        let (left, top) = (self.left.saturating_sub(by), self.top.saturating_sub(by));
        Self { left, top, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn bounds(self) -> Bounds {
        let Self { left, top, right, bottom } = self;
        Bounds { x: left as _, y: top as _, width: (right - left) as _, height: (bottom - top) as _ }
    }
}

pub struct Difference {
    pub pixels: u64,
    pub share: f64,
    /// The largest first.
    pub boxes: Vec<Area>,
    /// For each pixel of the new picture.
    is_changed: Vec<bool>,
}

impl Difference {
    /// The two are laid on each other at their top left corners. What only one of them covers has changed.
    pub fn between(old: &Pixels, new: &Pixels, tolerance: u8) -> Self {
        let (width, height) = (old.width.min(new.width), old.height.min(new.height));
        let columns = width.div_ceil(CELL);
        let mut cells: Vec<Option<Area>> = vec![None; columns * height.div_ceil(CELL)];
        let (mut is_changed, mut pixels) = (vec![true; new.width * new.height], 0);
        for y in 0..height {
            let (before, now) = (&old.row(y)[..width * 3], &new.row(y)[..width * 3]);
            is_changed[y * new.width..][..width].fill(false);
            if before == now {
                continue;
            }
            for (x, (before, now)) in before.chunks_exact(3).zip(now.chunks_exact(3)).enumerate() {
                if before != now && before.iter().zip(now).any(|(a, b)| a.abs_diff(*b) > tolerance) {
                    let dot = Area { left: x, top: y, right: x + 1, bottom: y + 1 };
                    let cell = &mut cells[y / CELL * columns + x / CELL];
                    *cell = Some(cell.map_or(dot, |it| it.with(dot)));
                    is_changed[y * new.width + x] = true;
                    pixels += 1;
                }
            }
        }
        let mut boxes = joined(cells, columns);
        let mut covered = width * height;
        for it in [old, new] {
            let beside = Area { left: width, top: 0, right: it.width, bottom: height };
            let below = Area { left: 0, top: height, right: it.width, bottom: it.height };
            boxes.extend([beside, below].into_iter().filter(|area| area.size() > 0));
            pixels += beside.size() + below.size();
            covered += beside.size() + below.size();
        }
        boxes.sort_by_key(|area| std::cmp::Reverse(area.size()));
        Self { pixels: pixels as u64, share: pixels as f64 / covered as f64, boxes, is_changed }
    }

    /// The new picture, pale where it is as it was, with a line round each box.
    pub fn mark(&self, mut new: Pixels) -> Pixels {
        for (pixel, &is_changed) in new.rgb.chunks_exact_mut(3).zip(&self.is_changed) {
            for (channel, mark) in pixel.iter_mut().zip(MARK_COLOUR) {
                *channel = if is_changed { *channel / 2 + mark / 2 } else { *channel / 3 + 170 };
            }
        }
        for area in &self.boxes {
            let mut outer = area.grown(OUTLINE_GAP + OUTLINE_WIDTH);
            (outer.right, outer.bottom) = (outer.right.min(new.width), outer.bottom.min(new.height));
            let is_edge = |at, start, end| at < start + OUTLINE_WIDTH || at + OUTLINE_WIDTH >= end;
            for y in outer.top..outer.bottom {
                let is_across = is_edge(y, outer.top, outer.bottom);
                for x in
                    (outer.left..outer.right).filter(|&x| is_across || is_edge(x, outer.left, outer.right))
                {
                    new.rgb[(y * new.width + x) * 3..][..3].copy_from_slice(&MARK_COLOUR);
                }
            }
        }
        new
    }
}

/// One area for each group of cells that touch, at a corner too.
fn joined(mut cells: Vec<Option<Area>>, columns: usize) -> Vec<Area> {
    let rows = cells.len() / columns;
    let mut areas = Vec::new();
    for start in 0..cells.len() {
        let Some(mut area) = cells[start].take() else { continue };
        let mut pending = vec![(start % columns, start / columns)];
        while let Some((x, y)) = pending.pop() {
            for row in y.saturating_sub(1)..rows.min(y + 2) {
                for column in x.saturating_sub(1)..columns.min(x + 2) {
                    if let Some(other) = cells[row * columns + column].take() {
                        area = area.with(other);
                        pending.push((column, row));
                    }
                }
            }
        }
        areas.push(area);
    }
    areas
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn white(width: usize, height: usize) -> Pixels {
        Pixels { width, height, rgb: vec![255; width * height * 3], is_lossy: false }
    }

    #[test]
    fn what_only_one_covers_has_changed() {
        let difference = Difference::between(&white(10, 20), &white(20, 10), 0);
        assert_eq!((difference.pixels, difference.boxes.len()), (200, 2));
        assert!((difference.share - 2.0 / 3.0).abs() < 1e-9);
        assert_eq!(difference.mark(white(20, 10)).rgb.len(), 600);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_change_is_counted_and_in_a_box(dots in btree_set((0..70usize, 0..50usize), 0..12)) {
            let mut new = white(70, 50);
            dots.iter().for_each(|(x, y)| new.rgb[(y * 70 + x) * 3 + 1] = 250);
            prop_assert_eq!(Difference::between(&white(70, 50), &new, 5).pixels, 0);
            let Difference { pixels, boxes, .. } = Difference::between(&white(70, 50), &new, 4);
            prop_assert_eq!(pixels, dots.len() as u64);
            let holds = |it: &Area, (x, y): &(usize, usize)| (it.left..it.right).contains(x) && (it.top..it.bottom).contains(y);
            prop_assert!(dots.iter().all(|dot| boxes.iter().any(|it| holds(it, dot))));
            prop_assert!(boxes.iter().all(|it| dots.iter().any(|dot| holds(it, dot) && dot.0 == it.left)));
        }
    }
}
