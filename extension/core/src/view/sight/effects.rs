//! What `filter`, `mask`, `clip` and `clip-path` leave of an element. A value that is not understood hides nothing.

use crate::view::capture::paint::{Area, Effects};

/// Text under a blur of this many pixels cannot be read.
const ILLEGIBLE_BLUR: f64 = 5.0;

impl Effects {
    pub(super) fn strength(&self) -> f64 {
        let filtered: f64 = calls(&self.filter, "opacity").filter_map(|it| it.parse::<f64>().ok()).product();
        if self.is_masked_out() { 0.0 } else { self.opacity * filtered }
    }

    pub(super) fn blurs(&self) -> bool {
        calls(&self.filter, "blur").filter_map(|radius| length(radius, 0.0)).any(|it| it >= ILLEGIBLE_BLUR)
    }

    /// A mask that is one gradient, clear from end to end.
    fn is_masked_out(&self) -> bool {
        self.mask.matches("gradient(").count() == 1
            && self.mask.ends_with(')')
            && self.mask.matches('(').count() == 1 + calls(&self.mask, "rgba").count()
            && calls(&self.mask, "rgba").all(|colour| colour.ends_with(", 0"))
    }

    /// The area outside which nothing of it is drawn.
    pub(super) fn limit(&self) -> Area {
        [self.clip_rect(), self.path_bounds()].into_iter().flatten().fold(Area::EVERYWHERE, Area::within)
    }

    fn clip_rect(&self) -> Option<Area> {
        let sides: Vec<_> = calls(&self.clip, "rect").next()?.split(',').map(|it| length(it, 0.0)).collect();
        let &[top, right, bottom, left] = &sides[..] else { return None };
        let Area { left: x, top: y, .. } = self.bounds;
        Some(Area {
            left: x + left.unwrap_or(0.0),
            top: y + top.unwrap_or(0.0),
            right: right.map_or(self.bounds.right, |right| x + right),
            bottom: bottom.map_or(self.bounds.bottom, |bottom| y + bottom),
        })
    }

    fn path_bounds(&self) -> Option<Area> {
        let (shape, rest) = self.clip_path.split_once('(')?;
        let values = rest.split(')').next().filter(|values| !values.contains('('))?;
        let (bounds, size) = (self.bounds, [self.bounds.width(), self.bounds.height()]);
        let words = |end| values.split(' ').take_while(move |&word| word != end);
        match shape {
            "inset" => {
                let sides: Vec<_> = words("round").collect();
                let side =
                    |choices: &[usize], whole| length(choices.iter().find_map(|&at| sides.get(at))?, whole);
                Some(Area {
                    top: bounds.top + side(&[0], size[1])?,
                    right: bounds.right - side(&[1, 0], size[0])?,
                    bottom: bounds.bottom - side(&[2, 0], size[1])?,
                    left: bounds.left + side(&[3, 1, 0], size[0])?,
                })
            }
            "circle" | "ellipse" => {
                let radii = words("at").filter_map(|radius| length(radius, size[0].max(size[1])));
                Some(if radii.fold(f64::MAX, f64::min) < 1.0 { Area::default() } else { Area::EVERYWHERE })
            }
            "polygon" => {
                let corners = values.split(", ").filter_map(|corner| corner.split_once(' '));
                let nowhere = Area { left: f64::MAX, top: f64::MAX, right: f64::MIN, bottom: f64::MIN };
                corners.into_iter().try_fold(nowhere, |so_far, (x, y)| {
                    let (x, y) = (bounds.left + length(x, size[0])?, bounds.top + length(y, size[1])?);
                    let Area { left, top, right, bottom } = so_far;
                    Some(Area {
                        left: left.min(x),
                        top: top.min(y),
                        right: right.max(x),
                        bottom: bottom.max(y),
                    })
                })
            }
            _ => None,
        }
    }
}

/// The arguments of each call of a CSS function.
fn calls<'a>(value: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    value.split(name).skip(1).filter_map(|rest| rest.strip_prefix('(')?.split(')').next())
}

/// Pixels, or a percentage of `whole`.
fn length(value: &str, whole: f64) -> Option<f64> {
    match value.trim().strip_suffix('%') {
        Some(percent) => percent.parse().ok().map(|percent: f64| percent * whole / 100.0),
        None => value.trim().strip_suffix("px")?.parse().ok(),
    }
}
