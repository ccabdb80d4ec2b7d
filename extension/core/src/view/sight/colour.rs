//! Whether text stands out from what is behind it. Colours are 0xRRGGBBAA.

/// Below this difference in every channel, text is lost on an ordinary screen.
const MIN_CONTRAST: f64 = 12.0;

pub(crate) type Rgb = [f64; 3];

pub(super) fn alpha(colour: u32) -> f64 {
    f64::from(colour & 255) / 255.0
}

fn over(colour: u32, strength: f64, base: Rgb) -> Rgb {
    let (channels, alpha) = (colour.to_be_bytes(), alpha(colour) * strength);
    std::array::from_fn(|at| f64::from(channels[at]) * alpha + base[at] * (1.0 - alpha))
}

/// What shows of `layers`, nearest first, on `base`. None if that depends on a base which is not known.
pub(super) fn flatten(layers: &[u32], base: Option<Rgb>) -> Option<Rgb> {
    let base = base.or_else(|| layers.iter().any(|&layer| alpha(layer) == 1.0).then(Rgb::default))?;
    Some(layers.iter().rev().fold(base, |base, &layer| over(layer, 1.0, base)))
}

pub(super) fn stands_out(ink: u32, opacity: f64, background: Rgb) -> bool {
    over(ink, opacity, background)
        .iter()
        .zip(background)
        .any(|(ink, back)| (ink - back).abs() >= MIN_CONTRAST)
}
