//! The people behind opportunities, the communities that they write in, and whether we may write to them.

pub mod author;
pub mod circle;
pub mod community;
pub mod person;
pub mod published;
