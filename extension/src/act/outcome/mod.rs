//! What came of an action: what it hit, what its control holds, what failed, and what changed.

mod failures;
mod hit;
mod read_back;
mod reporting;
