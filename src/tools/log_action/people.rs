//! What a `log_action` reads about the post's author and its thread.

use futures_util::future::try_join;

use super::Args;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Direction;
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::subject::{Subject, Target};
use crate::domain::opportunity::ties::read_author;
use crate::domain::people::author::Author;
use crate::domain::place::Place;
use crate::error::Result;
use crate::store::{Batch, Records, Want};

/// Enough to get past the aliases and tombstones that a thread may have.
const NEIGHBOURS: usize = 5;

/// Whether the call reads a person or its thread in its first round trip.
pub fn reads_more(args: &Args) -> bool {
    let has_more = |place: &Place| place.author_url.is_some() || place.may_be_a_person() || place.part.is_some();
    let names_someone = args.contact.as_ref().is_some_and(|nickname| !Author::in_nickname(nickname, None).is_empty());
    args.author.is_some() || names_someone || args.do_not_contact || args.url.as_ref().is_some_and(has_more)
}

/// The people that the arguments alone point to, so that they can be read along with the opportunity.
pub fn likely(args: &Args, target: Option<&Target>, salt: &str) -> Vec<OpportunityId> {
    let given = read_author(args.author.as_deref(), "author", target, None, args.platform());
    let given = given.ok().flatten();
    let mut likely = Vec::from_iter(given.map(|author| author.id(salt)));
    if let Some(Target::Subject(subject)) = target {
        likely.extend(subject.people(salt));
    }
    likely
}

/// Gives `loaded` the people that it needs, and returns the call's author. `batch` holds those in `likely`.
pub async fn read(
    records: &Records,
    args: &Args,
    target: Option<&Target>,
    loaded: &mut LoadedOpportunity,
    batch: &Batch,
    likely: &[OpportunityId],
) -> Result<Option<Author>> {
    let salt = &records.project.salt;
    let author = read_author(args.author.as_deref(), "author", target, Some(&loaded.opportunity), args.platform())?;
    let needed = loaded.people_needed(author.as_ref(), salt);
    let is_read = needed.iter().all(|id| likely.contains(id));
    loaded.people = if is_read { batch.people(&needed)? } else { records.people(needed).await? };
    if args.do_not_contact && author.is_none() && loaded.opportunity.state.author.is_none() {
        let mut posts = vec![loaded.opportunity.stored_under().clone()];
        posts.extend(target.map(|target| target.id(salt)));
        loaded.reported_authors = reported_authors(records, &posts).await?;
    }
    if args.do_not_contact && author.is_none() {
        loaded.reported_authors.extend(writers(records, args).await?);
    }
    Ok(author)
}

/// Who wrote the comment in which they asked us to stop, if that has been logged as a reply.
async fn writers(records: &Records, args: &Args) -> Result<Vec<OpportunityId>> {
    let permalink = args.action.url.as_ref().filter(|_| args.direction() != Some(Direction::Out));
    let Some(place) = permalink.and_then(|url| Place::parse(url.0.as_str()).ok()).or(args.url.clone()) else {
        return Ok(Vec::new());
    };
    Ok(records.find(&Subject::Place(place).id(&records.project.salt)).await?.writers)
}

/// The authors of these posts as far as `claim` was told of them, or the inbox shows them.
async fn reported_authors(records: &Records, posts: &[OpportunityId]) -> Result<Vec<OpportunityId>> {
    let marks = records.get(posts.iter().cloned().map(Want::Mark).collect());
    let (marks, in_inbox) = try_join(marks, records.authors_in_inbox(posts)).await?;
    let mut authors = Vec::from_iter(in_inbox.into_values());
    for post in posts {
        authors.extend(marks.mark(post)?.author);
    }
    Ok(authors)
}

/// If the call names a comment, another opportunity in its thread.
pub async fn neighbour(records: &Records, args: &Args, named: Option<&OpportunityId>) -> Result<Option<OpportunityId>> {
    let is_comment = args.url.as_ref().is_some_and(|place| place.part.is_some());
    let Some(id) = named.filter(|_| is_comment) else { return Ok(None) };
    let mut thread = records.thread(id, NEIGHBOURS).await?.opportunities;
    thread.retain(|other| !other.is_forgotten() && other.state.has_events());
    Ok(thread.into_iter().min_by_key(|other: &Opportunity| other.created_at).map(|other| other.id))
}
