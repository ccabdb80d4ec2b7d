//! Bringing a slider to a value. Only the page knows its steps, so each move is planned from the last reading.

mod drag;
mod search;
#[cfg(test)]
mod tests;

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, RefId, Result};
use serde::Deserialize;

pub use self::drag::Dragging;
pub use self::search::{Move, Search};
use crate::view::comparable;

/// A range input or a `role=slider`, as it stands.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Slider {
    pub reference: Option<RefId>,
    pub is_input: bool,
    /// The page hides the input, and draws a thumb of its own.
    pub is_hidden: bool,
    /// An input that takes any value between its ends.
    pub is_stepless: bool,
    pub is_vertical: bool,
    pub now: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Its `aria-valuetext`.
    pub text: String,
    /// Where the other thumbs on its track are.
    pub others: Vec<f64>,
}

impl Slider {
    /// Its value as a view gives it.
    pub fn reading(&self) -> String {
        match self.now {
            Some(now) if self.text.is_empty() => now.to_string(),
            _ => self.text.clone(),
        }
    }

    /// The number that a person reads, where the page counts in positions or fractions.
    fn shown(&self) -> Option<f64> {
        let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
        let is_spelt_out = self.now.is_some_and(|now| digits(&now.to_string()) == digits(&self.text));
        number_in(&self.text).filter(|_| !is_spelt_out).or(self.now)
    }

    /// Whether `min`, `max` and `others` are surely on the scale that it shows. At zero, any two scales agree.
    fn shows_own_scale(&self) -> bool {
        number_in(&self.text).is_none() || (self.now != Some(0.0) && self.shown() == self.now)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Goal {
    /// A number that it is to show.
    Shown(f64),
    /// A value on the page's own scale.
    Own(f64),
    Words(String),
}

impl Goal {
    /// Refuses what is plainly out of reach, before anything has moved.
    pub fn new(slider: &Slider, description: &str, value: &str) -> Result<Self> {
        let refuse = |hint: String| Err(cannot_hold(description, value).with_hint(hint));
        if slider.now.is_none() && slider.text.is_empty() {
            return Err(Error::new(
                Reason::TargetNotFillable,
                format!("{description} does not say its value"),
            )
            .with_hint("Move it with `bsk drag` or `bsk press`, and look at the page."));
        }
        let unit =
            |text: &str| comparable(&text.replace(|c: char| c.is_ascii_digit() || ".,-".contains(c), ""));
        let number = number_in(value).filter(|_| unit(value).is_empty() || unit(value) == unit(&slider.text));
        let Some(number) = number.filter(|_| slider.shown().is_some()) else {
            return match slider.text.is_empty() || value.trim().is_empty() {
                true => refuse("It takes a number.".into()),
                false => Ok(Self::Words(comparable(value))),
            };
        };
        if let Some(now) = slider.now.filter(|_| slider.shows_own_scale()) {
            let is_passed = |other: &&f64| (number - **other) * (now - **other) < 0.0;
            if let Some(other) = slider.others.iter().find(is_passed) {
                return refuse(format!("Another thumb is in the way, at {other}. Move that one first."));
            }
            if let Some((min, max)) =
                slider.min.zip(slider.max).filter(|&(min, max)| number < min || number > max)
            {
                return refuse(format!("It takes a number from {min} to {max}."));
            }
        }
        Ok(Self::Shown(number))
    }

    /// The way back to where it stands.
    pub fn back_to(slider: &Slider) -> Self {
        slider.now.map_or_else(|| Self::Words(comparable(&slider.text)), Self::Own)
    }

    pub fn is_met(&self, slider: &Slider) -> bool {
        match self {
            Self::Words(words) => comparable(&slider.text) == *words,
            _ => self.gap(slider) == Some(0.0),
        }
    }

    /// How much more it must show. Adding up steps such as 0.1 leaves a little over, which is no gap.
    fn gap(&self, slider: &Slider) -> Option<f64> {
        let (wanted, at) = match *self {
            Self::Shown(wanted) => (wanted, slider.shown()?),
            Self::Own(wanted) => (wanted, slider.now?),
            Self::Words(_) => return None,
        };
        Some(if (wanted - at).abs() <= 1e-12 * wanted.abs().max(1000.0) { 0.0 } else { wanted - at })
    }
}

pub fn cannot_hold(description: &str, value: &str) -> Error {
    Error::new(Reason::FillValueMismatch, format!("{description} cannot hold {}", quote(&shorten(value, 80))))
}

/// The only number in a text such as `$1,250.50` or `2,5 kg`.
fn number_in(text: &str) -> Option<f64> {
    let (first, last) = (text.find(|c: char| c.is_ascii_digit())?, text.rfind(|c: char| c.is_ascii_digit())?);
    let first = if &text[..first] == "." || &text[..first] == "-." { first - 1 } else { first };
    let digits = text[first..=last].replace(['\u{a0}', '\u{202f}'], "");
    let is_thousands = |group: &str| group.split('.').next().is_some_and(|it| it.len() == 3);
    let digits = match digits.split(',').skip(1).all(is_thousands) {
        true => digits.replace(',', ""),
        false => digits.replace('.', "").replace(',', "."),
    };
    let sign = if text[..first].contains(['-', '−']) { -1.0 } else { 1.0 };
    digits.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| sign * number)
}
