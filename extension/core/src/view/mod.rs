//! What an agent sees of a page.
//!
//! The stages, in order: each frame's [`Capture`] is stitched into one [`Page`]; roles, names and
//! controls are worked out on that; it is distilled into an [`Outline`] of lines; and the outline is
//! rendered, paged or compared with an earlier one.

mod capture;
mod context;
mod controls;
mod diff;
mod distil;
mod generated;
mod label;
mod layers;
mod locate;
mod names;
mod outline;
mod page;
mod paging;
mod prose;
mod refs;
mod render;
mod roles;
mod states;
mod stitch;

pub use capture::{Capture, CaptureRequest, Facts, Frame, FrameSlot, Relation};
pub use label::Label;
pub use locate::Miss;
pub use outline::Outline;
pub use page::{NodeId, Page, Rect};
pub use refs::Binding;
pub use render::{RenderOptions, Rendered};
