//! What an agent sees of a page.
//!
//! Each frame's [`Capture`] is stitched into one [`Page`]; roles, names and controls are worked out on
//! that; it is distilled into an [`Outline`] of lines; and the outline is rendered, paged or compared
//! with an earlier one.
//!
//! Each folder uses only those before it: `text`, `capture`, `sight`, `tree`, `aria`, `editors`, `controls`,
//! `distil`, `render`, `search`, `identity`, `grids`, `read`, `sweep`, `pdf`, `kept`, `audit`.

mod aria;
pub mod audit;
mod capture;
mod controls;
mod cursors;
mod distil;
mod editors;
mod grids;
pub(crate) mod identity;
mod kept;
mod pdf;
mod read;
mod render;
mod search;
mod sight;
mod sweep;
#[cfg(test)]
mod tests;
mod text;
mod tree;

pub use capture::messages::{Capture, CaptureRequest, Copied, Facts, Frame, FrameSlot, Relation};
#[cfg(test)]
pub(crate) use capture::paint;
pub use capture::signs::Signs;
pub use controls::hover_menus::HoverMenu;
pub use cursors::{Cursors, Paged};
pub use identity::Identities;
pub use identity::twins::{Redrawn, Twin};
pub use kept::{Kept, MAX_KEPT_NODES, Sources};
pub use pdf::{Pdf, parse_pages, secret_numbers};
pub use read::paging::ReadOutput;
pub use read::table::Table;
pub use render::options::{RenderOptions, Rendered};
pub use render::repeats::Sightings;
pub use search::find::{Pattern, SearchHit};
pub use search::locate::LocateError;
pub use sight::Unseen;
pub use sweep::{Calm, Gathered, Look, Move, Subject, Sweep, SweepMove};
pub(crate) use text::matching::{comparable, composed, fold, plain};
pub(crate) use text::tidy::tidy;
pub use tree::label::Label;
pub use tree::outline::Outline;
pub use tree::page::{NodeId, Page};
pub use tree::pdfs::PdfFrame;
pub use tree::refs::RefBinding;

impl Page {
    pub fn new(frames: Vec<Frame>) -> Self {
        let mut page = tree::stitch::stitch(frames);
        page.reads.clone().noting(|| {
            page.assign_roles();
            page.find_editor_parts();
            page.find_controls();
            page.settle_fallbacks();
            page.settle_followers();
            page.settle_sight();
            page.find_portions();
        });
        page
    }
}
