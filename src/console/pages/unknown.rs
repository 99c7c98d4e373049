//! An address under `/console` that is no page.

use maud::{Markup, html};

use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::error::{Code, Error, Result};

pub struct Unknown;

impl Page for Unknown {
    const SECTION: Section = frame::TODAY;
    type Data = ();

    async fn read(_: &PageRequest) -> Result<()> {
        Err(Error::new(404, Code::InvalidRequest, "The console has no page at this address."))
    }

    fn render(_: &View, (): &()) -> Markup {
        html! {}
    }
}
