//! The vocabulary. A type that derives `TS` is also JavaScript's, with its doc comments.

mod calls;
mod fault;
mod filter;
mod rating;
mod tags;
mod text;
pub mod wire;

pub use self::{calls::*, fault::*, filter::*, rating::*, tags::*, text::*};

/// Told how much of how much is done.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);
