//! How long work tells whoever started it how far it has come.

pub trait Progress: Send {
    /// `steps` is `None` if their number is not known.
    fn start(&mut self, task: &'static str, steps: Option<u64>);
    fn advance(&mut self, steps: u64);
}

/// For work that nobody watches.
pub struct Silent;

impl Progress for Silent {
    fn start(&mut self, _: &'static str, _: Option<u64>) {}
    fn advance(&mut self, _: u64) {}
}
