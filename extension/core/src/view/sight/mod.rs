//! Whether a person can see something. Reads, conditions and aiming all go by this.

mod colour;
mod effects;
pub(super) mod judge;
#[cfg(test)]
mod tests;

/// Why a person cannot see something that is in the layout, however they scroll.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unseen {
    Transparent,
    Blurred,
    TurnedAway,
    Clipped,
    OutOfReach,
    Tiny,
    SameColour,
}

impl Unseen {
    /// What follows "it is".
    pub fn words(self) -> &'static str {
        match self {
            Self::Transparent => "transparent",
            Self::Blurred => "blurred past reading",
            Self::TurnedAway => "on a side that is turned away",
            Self::Clipped => "cut off by a box around it",
            Self::OutOfReach => "outside the viewport, where no scrolling reaches",
            Self::Tiny => "too small to see",
            Self::SameColour => "the colour of its background",
        }
    }
}
