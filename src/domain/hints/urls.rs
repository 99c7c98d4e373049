//! Hints on the URLs of posts, and on short links.

use crate::domain::ids::OpportunityId;
use crate::domain::link::tag;
use crate::domain::place::Place;
use crate::domain::place::host::names_loopback;

pub(super) fn same_thread(other: &OpportunityId) -> String {
    format!(
        "This comment is now an opportunity of its own, and its thread already has {other}. If it is our comment or a \
         reply to us, undo this and log it on {other}, with the comment as `action.url`."
    )
}

pub fn share_link(place: &Place) -> Option<String> {
    let hint = "This share link can't be matched to its post. Use the post's own URL, \
                and join the two with `merge_opportunities`.";
    place.opaque.then(|| hint.into())
}

pub fn replaced_utm_content(target: &str) -> Option<String> {
    let hint = "The target's own `utm_content` is too long to keep beside the link's code, so the code replaces it.";
    tag::replaces_own_value(target).then(|| hint.into())
}

/// For a short link on a server that only its own machine can reach.
pub fn unreachable(base_url: &str) -> Option<String> {
    let hint = "This server is on loopback, so readers can't open `short_url`. Publish `tagged_url` instead: \
                its sign-ups are credited, but its clicks are not counted.";
    names_loopback(base_url).then(|| hint.into())
}

/// For a link of a workspace that signed itself up and has not paid.
pub fn no_redirects(where_to_pay: &str) -> String {
    format!(
        "Publish `tagged_url`: its sign-ups are credited, but its clicks are not counted. \
         Short links start once the user has made a first payment at {where_to_pay}"
    )
}
