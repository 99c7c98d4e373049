//! Finding an action by its `action.url`.

use super::author::Author;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::subject::Subject;
use crate::domain::place::Place;

/// The id that the event's `action.url` would have as an opportunity.
pub fn id(event: &Event, salt: &str) -> Option<OpportunityId> {
    let place = Place::parse(event.action()?.url.as_deref()?).ok()?;
    Some(Subject::Place(place).id(salt))
}

/// [`id`], if that is outside the thread that the event was logged on. Only then does it need a reference to be found,
/// since the events of one thread are stored side by side.
pub fn id_elsewhere(event: &Event, salt: &str) -> Option<OpportunityId> {
    let published = id(event, salt)?;
    let is_in_thread = event.id.opportunity().is_some_and(|owner| owner.thread_prefix() == published.thread_prefix());
    (!is_in_thread).then_some(published)
}

/// Who wrote the comment at `url`, where the URL shows that, as on X.
pub fn shown_writer(url: &str, salt: &str) -> Option<OpportunityId> {
    Some(Author::of(&Place::parse(url).ok()?)?.id(salt))
}

/// Stands for whoever wrote the comment at `url`, where nobody has said who that is.
pub fn unnamed_writer(url: &str, salt: &str) -> Option<OpportunityId> {
    Some(OpportunityId::new(salt, &format!("writer\n{}", Place::parse(url).ok()?.identity()), ""))
}
