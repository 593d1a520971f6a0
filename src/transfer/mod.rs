//! Ratings on their way in and out, and those whose answer is gone.

pub mod export;
pub mod import;
pub mod orphans;
pub mod target;
