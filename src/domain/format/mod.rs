//! The version of what is stored, and how to read what earlier versions stored.

pub mod version1;

/// The version of items, exports, and the rules that fold, count and identify them.
///
/// Raise it with any change that gives stored data another id, state, counter or index entry. Every project with a
/// lower version is then upgraded: see `src/upgrade/`.
pub const FORMAT: u32 = 2;
