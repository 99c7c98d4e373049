//! Finding the opportunity that a person means. They paste whatever they have at hand: its URL, nickname or id, the
//! address of its page in the console, or the name that the console shows for it.

use serde_json::json;

use super::frame::OPPORTUNITIES;
use super::request::PageRequest;
use super::words;
use crate::calls::views::Named;
use crate::domain::place::Place;
use crate::domain::text::folded;
use crate::error::{Code, Error, Result};
use crate::tools::get_opportunity::GetOpportunity;
use crate::tools::list_opportunities::ListOpportunities;

const MAX_MATCHES: usize = 100;
/// As many as fit in a refusal.
const MATCHES_OFFERED: usize = 4;

pub enum Meant {
    One(Named),
    /// The name is several opportunities', or nobody's in full. These have its words, and there may be none.
    Unsure(Vec<Named>),
}

impl Meant {
    /// The refusal offers the matches by their ids.
    pub fn into_one(self) -> Result<Named> {
        let matches = match self {
            Self::One(named) => return Ok(named),
            Self::Unsure(matches) => matches,
        };
        if matches.is_empty() {
            return Err(Error::invalid_request("No opportunity of this project has that name, URL or id."));
        }
        let offer = |named: &Named| format!("`{}` for “{}”", named.id, words::quoted(named));
        let offers: Vec<_> = matches.iter().take(MATCHES_OFFERED).map(offer).collect();
        let more = if matches.len() > offers.len() { ", or another’s address" } else { "" };
        Err(Error::invalid_request(format!("Say which one you mean: paste {}{more}.", offers.join(", or "))))
    }
}

/// A search by name leaves out the one with the id `except`, since a duplicate often has the same name.
pub async fn find(request: &PageRequest, typed: &str, except: Option<&str>) -> Result<Meant> {
    let typed = id_in_address(typed).unwrap_or(typed);
    // A nickname can look like a URL, so each reading is tried.
    for argument in ["url", "contact", "opportunity_id"] {
        match request.call::<GetOpportunity>(json!({ argument: typed, "limit": 1 })).await {
            Ok(found) => {
                if let Some(opportunity) = found.opportunity {
                    return Ok(Meant::One(opportunity.brief.named));
                }
            }
            Err(error) if matches!(error.code, Code::InvalidInput | Code::OpportunityNotFound) => {}
            Err(error) => return Err(error),
        }
    }
    search(request, typed, except).await
}

async fn search(request: &PageRequest, name: &str, except: Option<&str>) -> Result<Meant> {
    // The console puts the dot between a nickname and a title, so no stored text has it.
    let arguments = json!({ "query": name.replace('·', " "), "limit": MAX_MATCHES });
    let list = match request.call::<ListOpportunities>(arguments).await {
        Err(error) if error.code == Code::InvalidInput => return Ok(Meant::Unsure(Vec::new())),
        list => list?,
    };
    let matches = list.opportunities.into_iter().map(|opportunity| opportunity.brief.named);
    let matches = matches.filter(|named| Some(named.id.0.as_str()) != except);
    let (mut exact, partial): (Vec<_>, Vec<_>) = matches.partition(|named| is_called(named, name));
    // A list that goes on may hold a namesake.
    if exact.len() == 1 && list.next_cursor.is_none() {
        return Ok(Meant::One(exact.remove(0)));
    }
    Ok(Meant::Unsure(if exact.is_empty() { partial } else { exact }))
}

/// Whether `typed` names this very opportunity, in any of the ways that [`find`] takes.
pub fn is_called(named: &Named, typed: &str) -> bool {
    let identity = |url: &str| Place::parse(url).ok().map(|place| place.identity());
    let is_its_url = named.url.as_deref().and_then(identity).is_some_and(|own| Some(own) == identity(typed));
    let names = [named.contact.clone(), named.title.clone(), Some(words::opportunity(named))];
    let is_its_name = names.iter().flatten().any(|name| folded(name) == folded(typed));
    is_its_url || is_its_name || id_in_address(typed).unwrap_or(typed) == named.id.0
}

/// The id in the address of an opportunity's page.
fn id_in_address(typed: &str) -> Option<&str> {
    let (_, rest) = typed.split_once(OPPORTUNITIES.path)?;
    rest.strip_prefix('/')?.split(['?', '#', '/']).next()
}
