"""Mocks of the search sources, and two feeds. Each answers every query with the same page of results."""

import asyncio
import time

from rig.bench import SOURCES, Bench, Env
from rig.http import Json, Listener, Request, Response, encode

RESULTS = 10
TITLE = "Which CRM for a team of two?"
HTML = "<p>Our spreadsheet is <i>slow</i> &amp; we forget to follow up. Any tips?</p>" * 4
DATE, UNIX_TIME = "2026-10-19T09:30:00Z", 1_792_402_200


def results(n: int) -> dict[str, Json]:
    """Result `n`, as each source writes it."""
    issue, question = f"https://github.com/acme/widget/issues/1{n}", f"https://stackoverflow.com/questions/7{n}/crm"
    return {
        "hackernews": {"objectID": f"4{n}", "title": TITLE, "story_text": HTML, "created_at_i": UNIX_TIME},
        "github": {"html_url": issue, "title": TITLE, "body_text": HTML, "created_at": DATE},
        "stackexchange": {"link": question, "title": TITLE, "body": HTML, "creation_date": UNIX_TIME},
        "bluesky": {
            "uri": f"at://did:plc:ada/app.bsky.feed.post/3kpost{n}",
            "author": {"did": "did:plc:ada", "handle": "ada.example"},
            "record": {"text": TITLE, "createdAt": DATE},
            "indexedAt": DATE,
        },
        "brave": {"url": f"https://blog.example/posts/{n}", "title": TITLE, "description": HTML, "page_age": DATE[:-1]},
    }


def feed(posts: range, paragraphs: int) -> bytes:
    text = f"<title>{TITLE}</title><description><![CDATA[{HTML * paragraphs}]]></description>"
    items = "".join(f"<item>{text}<link>https://forum.example/posts/{n}</link></item>" for n in posts)
    return f'<rss version="2.0"><channel><title>Forum</title>{items}</channel></rss>'.encode()


def pages(first_post: int) -> dict[str, bytes]:
    posts = range(first_post, first_post + RESULTS)

    def page(source: str) -> list[Json]:
        return [results(n)[source] for n in posts]

    return {
        "/feed": feed(posts, 1),
        "/large-feed": feed(posts, 330),
        "/api/v1/search_by_date": encode({"hits": page("hackernews")}),
        "/search/issues": encode({"items": page("github"), "incomplete_results": False}),
        "/2.3/search/advanced": encode({"items": page("stackexchange"), "has_more": False}),
        "/xrpc/app.bsky.feed.searchPosts": encode({"posts": page("bluesky")}),
        "/res/v1/web/search": encode({"type": "search", "web": {"results": page("brave")}}),
        "/res/v1/news/search": encode({"type": "news", "results": page("brave")}),
    }


def permalink(item_id: int) -> str:
    return f"https://news.ycombinator.com/item?id={item_id}"


def hackernews_item(item_id: int, author: str) -> Json:
    """A comment, as Algolia's API gives it."""
    now = int(time.time())
    return {"id": item_id, "type": "comment", "author": author, "text": "Hi", "created_at_i": now, "children": []}


class Sources:
    def __init__(self) -> None:
        self.delay = 0.0
        self.origin = ""
        self.pages = pages(0)
        """By path."""

    async def listen(self, bench: Bench) -> Env:
        """Returns the settings that lead a process here."""
        listener = Listener(self._answer)
        self.origin = origin = await listener.start()
        bench.callback(listener.close)
        return {"GROWTHLOG_BRAVE_KEY": "mock", **{f"GROWTHLOG_SOURCE_{name}_URL": origin for name in SOURCES}}

    async def _answer(self, request: Request) -> Response:
        await asyncio.sleep(self.delay)
        found = self.pages.get(request.path.partition("?")[0])
        return Response(200, found) if found else Response(404, b"{}")
