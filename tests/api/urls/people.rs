//! The author, profile and community that a URL shows.

use growthlog::domain::place::Place;

use super::place;

#[test]
fn a_post_shows_its_author_where_its_url_does() {
    for (post, profile) in [
        ("x.com/Ada/status/29", "twitter.com/ada"),
        ("bsky.app/profile/ada.bsky.social/post/3k", "ada.bsky.social"),
        ("threads.net/@ada/post/DAb1", "threads.com/@Ada"),
        ("tiktok.com/@ada/video/76", "tiktok.com/@ada"),
        ("kiln.example/users/Ada/statuses/110000000000000001", "kiln.example/@ADA"),
        ("kiln.example/@ada@toot.example/110000000000000001", "toot.example/@ada"),
        ("ada.medium.com/notes-0a1b2c3d4e5f", "medium.com/@ada"),
        ("dev.to/ada/notes-4k2j", "dev.to/ada"),
        ("dev.to/bo/comment/2ab3c", "dev.to/bo"),
        ("open.substack.com/pub/ada/p/notes", "ada.substack.com"),
        ("substack.com/@ada/note/c-61", "substack.com/@ada"),
        ("instagram.com/ada/p/DAb1", "instagram.com/ada"),
        ("facebook.com/story.php?story_fbid=2&id=3001", "facebook.com/profile.php?id=3001"),
        ("linkedin.com/posts/ada-l_notes-activity-7900000000000000002-Kp3d", "linkedin.com/in/ada-l"),
        ("weibo.com/9630482917/XbuSTB61e", "weibo.com/u/9630482917"),
        ("t.me/s/kilns/41", "t.me/kilns"),
        ("quora.com/Why-kilns/answer/Ada-L", "quora.com/profile/Ada-L"),
        ("reddit.com/user/ada/comments/1a/title", "reddit.com/u/ada"),
        ("gist.github.com/ada/0a1b2c3d4e5f60718293", "github.com/ada"),
    ] {
        assert_eq!(place(post).author().map(|author| author.identity()), Some(place(profile).identity()), "{post}");
        assert!(place(profile).is_profile && !place(post).is_profile, "{post}");
        assert_eq!(place(profile).author(), None, "{profile}");
    }
    for url in [
        "x.com/i/status/29",
        "x.com/i/web/status/29",
        "tiktok.com/@/video/76",
        "instagram.com/p/DAb1",
        "github.com/ada/kiln/issues/7",
        "medium.com/kiln-weekly/notes-0a1b2c3d4e5f",
        "linkedin.com/posts/activity-7900000000000000002-K_3d",
        "linkedin.com/posts/ada_activity-7900000000000000002-Kp3d?commentUrn=urn:li:comment:(activity:79,71)",
        "ada.substack.com/p/notes/comment/51",
        "dev.to/ada/notes-4k2j#comment-2ab3c",
        "t.me/kilns/7/41",
    ] {
        assert_eq!(place(url).author_url, None, "{url}");
    }
}

#[test]
fn a_handle_names_a_profile_on_the_platform_of_its_post() {
    let toot = "kiln.example/@bo/110000000000000001";
    for (channel_or_post, handle, profile) in [
        ("redd.it/1a", "u/Anna", "reddit.com/user/anna"),
        ("Reddit", " /u/anna ", "reddit.com/user/anna"),
        ("twitter", "@Anna", "x.com/anna"),
        ("HN", "Anna", "news.ycombinator.com/user?id=Anna"),
        ("bluesky", "@anna", "anna.bsky.social"),
        ("github", "anna", "github.com/anna"),
        ("youtube", "@anna", "youtube.com/@anna"),
        ("linkedin", "anna-l", "linkedin.com/in/anna-l"),
        ("producthunt", "anna", "producthunt.com/@anna"),
        ("zhihu", "anna-9", "zhihu.com/people/anna-9"),
        ("v2ex", "anna", "v2ex.com/member/anna"),
        ("微博", "@安娜", "weibo.com/n/安娜"),
        ("bilibili", "77", "space.bilibili.com/77"),
        ("superuser.com/q/11", "5", "superuser.com/users/5/anna"),
        ("example.com/community/t/a-title/812", "@Anna", "example.com/community/u/anna"),
        ("kiln.example/t/a-title/812", "anna", "kiln.example/u/anna"),
        (toot, "@anna", "kiln.example/@anna"),
        (toot, "anna@toot.example", "toot.example/@anna"),
        ("mastodon", "@anna@toot.example", "toot.example/@anna"),
        ("threads", "anna.l", "threads.net/@anna.l"),
        ("IG", "@anna.l", "instagram.com/anna.l"),
        ("tiktok", "@anna", "tiktok.com/@anna"),
        ("facebook", "anna.l", "facebook.com/anna.l"),
        ("TG", "@anna", "t.me/anna"),
        ("medium", "@anna", "anna.medium.com"),
        ("substack", "@anna", "substack.com/@anna"),
        ("dev.to", "anna", "dev.to/anna"),
        ("Indie Hackers", "anna", "indiehackers.com/anna"),
        ("quora", "Anna-L", "quora.com/profile/Anna-L"),
        ("lobsters", "~anna", "lobste.rs/u/anna"),
        ("discord", "1001", "discord.com/users/1001"),
        ("kiln.slack.com/archives/C01AB/p1790", "U024BE7LH", "kiln.slack.com/team/U024BE7LH"),
    ] {
        let found = Place::profile(channel_or_post, handle).unwrap_or_else(|| panic!("{channel_or_post} {handle}"));
        assert_eq!((found.identity(), found.is_profile), (place(profile).identity(), true), "{handle}");
    }
    for (channel_or_post, handle) in [
        ("x", "Anna Smith"),
        ("x", "search"),
        ("x", "anna/status/1"),
        ("x", "anna@example.com"),
        ("reddit", "[deleted]"),
        ("mastodon", "anna"),
        ("discord", "anna"),
        ("example.com/a", "anna"),
        ("email", "anna"),
    ] {
        assert_eq!(Place::profile(channel_or_post, handle), None, "{channel_or_post} {handle}");
    }
}

#[test]
fn a_place_is_in_the_community_that_its_url_shows() {
    for (url, community) in [
        ("old.reddit.com/r/Freelance/comments/1a/title/k9", Some("r/freelance")),
        ("reddit.com/r/freelance/s/Ab3", Some("r/freelance")),
        ("reddit.com/r/freelance/wiki/rules", Some("r/freelance")),
        ("reddit.com/u/ada", Some("reddit")),
        ("redd.it/1a", None),
        ("reddit.com/comments/1a", None),
        ("github.com/Ada/Kiln/issues/7", Some("github.com/ada/kiln")),
        ("github.com/ada", Some("github")),
        ("unix.stackexchange.com/q/11", Some("unix.stackexchange.com")),
        ("forum.example.com/t/812", Some("forum.example.com")),
        ("kiln.example/@ada/110000000000000001", Some("kiln.example")),
        ("www.Example.com/a", Some("example.com")),
        ("twitter.com/ada/status/29", Some("x")),
        ("bit.ly/Ab3", None),
    ] {
        assert_eq!(place(url).community.as_deref(), community, "{url}");
    }
}
