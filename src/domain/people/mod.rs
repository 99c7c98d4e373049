//! The people behind opportunities, the communities that they write in, and whether we may write to them.

pub mod advice;
pub mod author;
pub mod circle;
pub mod community;
pub mod email;
pub mod marks;
pub mod pace;
pub mod person;
pub mod playbook;
pub mod published;
