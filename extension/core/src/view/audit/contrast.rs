//! Contrast by WCAG 2, level AA. Colours are 0xRRGGBBAA.

use lendtab_protocol::commands::Fault;
use serde::Deserialize;

use super::Finding;
use crate::view::capture::messages::Facts;
use crate::view::sight::Unseen;
use crate::view::text::lettering::Lettering;
use crate::view::tree::page::{NodeId, Page};

const NORMAL_RATIO: f64 = 4.5;
const LARGE_RATIO: f64 = 3.0;
/// 18 pt, and 14 pt in bold.
const LARGE_PX: f64 = 24.0;
const LARGE_BOLD_PX: f64 = 18.66;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TextPaint {
    pub ink: u32,
    /// The background and the opacity of each box round it, nearest first, and the canvas. None if a picture or an
    /// effect decides what shows.
    pub layers: Option<Vec<(u32, f64)>>,
    pub font_size: f64,
    pub font_weight: f64,
}

type Rgb = [u8; 3];

impl TextPaint {
    /// The pixel that shows where `top` is drawn over the layers.
    fn pixel(&self, top: u32) -> Option<Rgb> {
        let premultiplied = |colour: u32| {
            let [red, green, blue, alpha] = colour.to_be_bytes().map(|it| f64::from(it) / 255.0);
            [red * alpha, green * alpha, blue * alpha, alpha]
        };
        let add = |pixel: [f64; 4], &(background, opacity): &(u32, f64)| {
            let under = premultiplied(background);
            std::array::from_fn(|at| (pixel[at] + under[at] * (1.0 - pixel[3])) * opacity)
        };
        let [red, green, blue, alpha] = self.layers.as_ref()?.iter().fold(premultiplied(top), add);
        (alpha > 0.999).then(|| [red, green, blue].map(|it| (it * 255.0).round() as u8))
    }

    fn needed_ratio(&self) -> f64 {
        let least = if self.font_weight >= 700.0 { LARGE_BOLD_PX } else { LARGE_PX };
        if self.font_size >= least { LARGE_RATIO } else { NORMAL_RATIO }
    }
}

fn ratio(one: Rgb, other: Rgb) -> f64 {
    let luminance = |colour: Rgb| {
        let linear = |it: f64| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
        let [red, green, blue] = colour.map(|it| linear(f64::from(it) / 255.0));
        0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    };
    let ratio = luminance(one) / luminance(other);
    ratio.max(1.0 / ratio)
}

/// Whether it shows words that are meant to be read. Those of a disabled control are exempt.
pub(super) fn is_judged(page: &Page, id: NodeId) -> bool {
    let has_words = match page.tag(id) {
        "" => {
            page.lettering(id) >= Lettering::Digits
                && page.parent(id).is_some_and(|it| page.tag(it) != "textarea")
        }
        "input" => {
            let draws_no_text = ["checkbox", "radio", "range", "color", "image", "file"];
            page.non_blank_attribute(id, "value").is_some()
                && !draws_no_text.contains(&page.input_type(id).unwrap_or_default())
        }
        "textarea" => page.non_blank_attribute(id, "value").is_some(),
        _ => false,
    };
    let is_exempt = |outer| {
        page.has(outer, Facts::DISABLED | Facts::INERT)
            || page.is_true(outer, "aria-disabled")
            || page.tag(outer) == "select"
    };
    has_words
        && matches!(page.node(id).unseen, None | Some(Unseen::SameColour))
        && !page.self_and_ancestors(id).any(is_exempt)
}

/// One finding for each pair of colours, worst first, and the elements whose text could not be judged.
pub(super) fn findings(page: &Page, texts: &[(NodeId, &TextPaint)]) -> (Vec<Finding>, Vec<NodeId>) {
    let mut groups: Vec<((Rgb, Rgb, f64), Vec<NodeId>)> = Vec::new();
    let mut unjudged = Vec::new();
    for &(id, paint) in texts {
        let element = page.parent(id).filter(|_| page.is_text(id)).unwrap_or(id);
        let Some((ink, ground)) = paint.pixel(paint.ink).zip(paint.pixel(0)) else {
            unjudged.push(element);
            continue;
        };
        let key = (ink, ground, paint.needed_ratio());
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, elements)) if elements.last() == Some(&element) => {}
            Some((_, elements)) => elements.push(element),
            None if ratio(ink, ground) < key.2 => groups.push((key, vec![element])),
            None => {}
        }
    }
    groups.sort_by(|(a, _), (b, _)| ratio(a.0, a.1).total_cmp(&ratio(b.0, b.1)));
    let finding = |((ink, ground, needed), elements): ((Rgb, Rgb, f64), Vec<NodeId>)| {
        let hex = |[red, green, blue]: Rgb| format!("#{red:02x}{green:02x}{blue:02x}");
        // Rounded down, so that a near miss does not print as a pass.
        let ratio = (ratio(ink, ground) * 100.0).floor() / 100.0;
        let mut detail = format!("{} on {} is {ratio}:1, and needs {needed}:1", hex(ink), hex(ground));
        if elements.len() > 1 {
            detail += &format!("; {} more like it", elements.len() - 1);
        }
        Finding { kind: Fault::LowContrast, node: elements[0], detail }
    };
    (groups.into_iter().map(finding).collect(), unjudged)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHITE: (u32, f64) = (0xffff_ffff, 1.0);

    fn paint(ink: u32, layers: &[(u32, f64)]) -> TextPaint {
        TextPaint { ink, layers: Some(layers.into()), font_size: 16.0, font_weight: 400.0 }
    }

    #[test]
    fn the_well_known_greys_fall_on_either_side_of_the_limit() {
        let on_white = |grey| ratio([grey; 3], [255; 3]);
        assert!(on_white(0x76) >= NORMAL_RATIO && on_white(0x77) < NORMAL_RATIO);
        assert!((on_white(0) - 21.0).abs() < 1e-9);
    }

    #[test]
    fn opacity_fades_a_box_together_with_its_text() {
        let faded = paint(0xffff_ffff, &[(0x0000_00ff, 0.2), WHITE]);
        assert_eq!((faded.pixel(faded.ink), faded.pixel(0)), (Some([255; 3]), Some([204; 3])));
        assert_eq!(paint(0x0000_0033, &[(0, 1.0), WHITE]).pixel(0x0000_0033), Some([204; 3]));
        assert_eq!(paint(255, &[(0, 1.0)]).pixel(0), None);
    }
}
