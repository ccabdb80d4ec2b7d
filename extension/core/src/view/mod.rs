//! What an agent sees of a page.
//!
//! The stages, in order: each frame's [`Capture`] is stitched into one [`Page`]; roles, names and
//! controls are worked out on that; it is distilled into an [`Outline`] of lines; and the outline is
//! rendered, paged or compared with an earlier one.

mod capture;
mod claims;
mod class_names;
mod context;
mod controls;
mod cursors;
mod descriptor;
mod diff;
mod distil;
mod find;
mod generated;
mod glimpse;
mod hover;
mod inspect;
mod label;
mod layers;
mod locate;
mod markdown;
mod marks;
mod masking;
mod matching;
mod names;
mod outline;
mod page;
mod paging;
mod prose;
mod reading;
mod refs;
mod render;
mod roles;
mod states;
mod stitch;
mod table;
#[cfg(test)]
mod tests;

pub use capture::{Capture, CaptureRequest, Facts, Frame, FrameSlot, Relation};
pub use cursors::{Cursors, Paged};
pub use find::{Found, Pattern};
pub use hover::HoverMenu;
pub use label::Label;
pub use locate::Miss;
pub(crate) use matching::{comparable, composed, fold, plain};
pub use outline::Outline;
pub use page::{NodeId, Page};
pub(crate) use prose::tidy;
pub use reading::Reading;
pub use refs::Binding;
pub use render::{RenderOptions, Rendered};
pub use table::Table;
