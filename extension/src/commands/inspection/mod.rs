//! Commands that look closely at a page that is being developed.

mod audit;
mod inspect;
mod timings;
