use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Unseen::{self, *};
use super::judge::{Setting, judge};
use crate::view::capture::messages::{Capture, Facts};
use crate::view::capture::paint::{Area, Clip, Effects, Ink, Paint};

const BOX: Area = Area { left: 0.0, top: 100.0, right: 200.0, bottom: 140.0 };
const TEXT: u32 = 3;

/// `<html><div><p>Saved`, with the text at the top left of [`BOX`], in a document 2,000 pixels high.
fn capture(inner: Facts, change: impl FnOnce(&mut Paint)) -> Capture {
    let mut paint = Paint {
        reach: Some(Area { left: 0.0, top: 0.0, right: 800.0, bottom: 2000.0 }),
        texts: vec![3.0, 0.0, 100.0, 50.0, 118.0, 900.0],
        ..Default::default()
    };
    change(&mut paint);
    let facts = [Facts::BLOCK, Facts::BLOCK, Facts::BLOCK | inner, Facts::TEXT];
    Capture {
        viewport: [800, 600],
        strings: ["html", "div", "p", "Saved"].into_iter().collect(),
        nodes: (0..).zip(facts).flat_map(|(node, facts)| [node - 1, node, facts.bits() as i32]).collect(),
        paint,
        ..Default::default()
    }
}

fn verdict(inner: Facts, change: impl FnOnce(&mut Paint)) -> Option<Unseen> {
    judge(&capture(inner, change), Setting::default()).unseen[TEXT as usize]
}

fn plain() -> Effects {
    Effects { node: 1, bounds: BOX, opacity: 1.0, ..Default::default() }
}

fn at_height(paint: &mut Paint, top: f64) {
    (paint.texts[2], paint.texts[4]) = (top, top + 18.0);
}

#[test]
fn effects_hide_only_what_they_leave_nothing_of() {
    let path = |value: &str| Effects { clip_path: value.into(), ..plain() };
    let filter = |value: &str| Effects { filter: value.into(), ..plain() };
    let mask = |value: &str| Effects { mask: value.into(), ..plain() };
    let cases = [
        (Effects { opacity: 0.01, ..plain() }, Some(Transparent)),
        (Effects { opacity: 0.3, ..plain() }, None),
        (Effects { opacity: 0.2, ..filter("grayscale(1) opacity(0.2)") }, Some(Transparent)),
        (filter("blur(1px)"), None),
        (filter("blur(9px)"), Some(Blurred)),
        (mask("linear-gradient(rgba(0, 0, 0, 0), rgba(0, 0, 0, 0))"), Some(Transparent)),
        (mask("linear-gradient(rgb(0, 0, 0), rgba(0, 0, 0, 0))"), None),
        (Effects { clip: "rect(0px, 0px, 0px, 0px)".into(), ..plain() }, Some(Clipped)),
        (Effects { clip: "rect(auto, 30px, auto, auto)".into(), ..plain() }, None),
        (path("inset(50%)"), Some(Clipped)),
        (path("inset(0px 0px 0px 60px round 4px)"), Some(Clipped)),
        (path("inset(0px 60px 0px 0px)"), None),
        (path("inset(calc(1px + 90%))"), None),
        (path("circle(0px at 50% 50%)"), Some(Clipped)),
        (path("circle(at 50% 50%)"), None),
        (path("polygon(0px 0px, 0px 0px, 0px 100%)"), Some(Clipped)),
        (path("polygon(evenodd, 0px 0px, 100% 0px, 0px 100%)"), None),
    ];
    for (effects, expected) in cases {
        assert_eq!(verdict(Facts::empty(), |it| it.effects.push(effects.clone())), expected, "{effects:?}");
    }
}

#[test]
fn what_scrolling_brings_in_is_seen() {
    let scroller = Clip { node: 1, bounds: BOX, reach: Area { bottom: 5000.0, ..BOX } };
    let locked = Clip { reach: BOX, ..scroller };
    let within = |clip: &Clip, top| {
        verdict(Facts::empty(), |paint| {
            paint.clips.push(clip.clone());
            at_height(paint, top);
        })
    };
    assert_eq!(within(&scroller, 4000.0), None);
    assert_eq!(within(&scroller, 20.0), Some(Clipped));
    assert_eq!(within(&locked, 150.0), Some(Clipped));
    assert_eq!(verdict(Facts::empty(), |paint| at_height(paint, 1500.0)), None);
    assert_eq!(verdict(Facts::empty(), |paint| at_height(paint, -500.0)), Some(OutOfReach));
}

#[test]
fn positioning_escapes_overflow_but_not_the_viewport() {
    let placed = |facts, container, top| {
        verdict(facts, |paint| {
            paint.clips.push(Clip { node: 1, bounds: BOX, reach: BOX });
            paint.containers.push((2, container));
            at_height(paint, top);
        })
    };
    assert_eq!(placed(Facts::ABSOLUTE, None, 900.0), None);
    assert_eq!(placed(Facts::ABSOLUTE, Some(1), 900.0), Some(Clipped));
    assert_eq!(placed(Facts::FIXED, None, 300.0), None);
    assert_eq!(placed(Facts::FIXED, None, 900.0), Some(OutOfReach));
}

#[test]
fn the_top_layer_escapes_a_transparent_ancestor() {
    assert_eq!(verdict(Facts::TOP_LAYER, |it| it.effects.push(Effects { opacity: 0.0, ..plain() })), None);
}

#[test]
fn text_must_stand_out_from_a_known_background() {
    let inked = |ink, behind: Option<&[u32]>| {
        verdict(Facts::empty(), |it| it.inks.push(Ink { node: TEXT, ink, behind: behind.map(Into::into) }))
    };
    assert_eq!(inked(0xfcfcfcff, Some(&[0xffffffff])), Some(SameColour));
    assert_eq!(inked(0xffffffff, Some(&[0x00000080, 0xffffffff])), None);
    assert_eq!(inked(0xffffffff, None), None);
    assert_eq!(inked(0xffffffff, Some(&[])), None);
    assert_eq!(inked(0x00000000, None), Some(Transparent));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_values_are_judged_and_an_unseen_frame_shows_nothing(
        value in r"(inset|circle|polygon|rect|blur|opacity)\(([-0-9.]{1,4}(px|%)?[ ,]{0,2}|at |round |\(){0,6}\)?",
        node in 0..6_u32,
        numbers in prop::collection::vec(any::<f64>(), 0..14),
    ) {
        let capture = capture(Facts::FIXED, |paint| {
            let (filter, clip, clip_path, mask) = (value.clone(), value.clone(), value.clone(), value);
            paint.effects.push(Effects { node, filter, clip, clip_path, mask, ..plain() });
            paint.containers.push((2, Some(node)));
            paint.inks.push(Ink { node, ink: 0, behind: None });
            paint.texts.extend(numbers);
        });
        prop_assert_eq!(judge(&capture, Setting::default()).unseen.len(), 4);

        let mut outer = capture.clone();
        outer.paint.effects = vec![Effects { opacity: 0.0, ..plain() }];
        outer.paint.inks = vec![Ink { node: 2, ink: 0, behind: None }];
        let setting = judge(&outer, Setting::default()).frames[&2];
        prop_assert!(judge(&capture, setting).unseen.iter().all(Option::is_some));
    }
}
