//! What a sheet's columns mean. An import needs that, and so does whoever reads the notes that an import has written.

pub mod choices;
pub mod headings;
pub mod words;
