//! One writer for each layout of row.

pub mod chat;
pub mod dpo;
pub mod kto;
pub mod sft;
