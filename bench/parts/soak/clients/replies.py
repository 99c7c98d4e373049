"""Strangers answer our comments on Hacker News, and the watch on replies is to log each answer once."""

from functools import partial

from parts.soak.books import Action, Opportunity
from parts.soak.clients.client import Client
from parts.soak.compare import Row, same
from rig.http import Json, Request, Response, encode
from rig.sources import hackernews_item, permalink

COMMENTS = 3
FIRST_STORY, FIRST_COMMENT, FIRST_ANSWER = 900_000, 910_000, 920_000


class Replies(Client):
    pause = 1.0

    async def prepare(self) -> None:
        self._threads: list[tuple[Opportunity, Json]] = []
        self._expected: list[tuple[str, str]] = []
        for number in range(COMMENTS):
            comment = hackernews_item(FIRST_COMMENT + number, "us")
            self.site.outside.pages[f"/api/v1/items/{comment['id']}"] = partial(tree, comment)
            action = Action(f"Commented on story {number}", "contacted", url=permalink(comment["id"]))
            await self.site.log(action, url=permalink(FIRST_STORY + number))
            self._threads.append((self.books.add("hackernews", [action]), comment))
        await self.call("track", {"type": "watch", "replies": True})

    async def round(self, number: int) -> None:
        opportunity, comment = self._threads[number % COMMENTS]
        answer = hackernews_item(FIRST_ANSWER + number, f"stranger{number}")
        comment["children"].append(answer)
        opportunity.replies += 1
        self.books.replies.add(permalink(answer["id"]))
        self._expected.append((permalink(answer["id"]), opportunity.id))

    async def recount(self) -> list[Row]:
        return [await self.site.once_caught_up(self._compare_actions)]

    async def _compare_actions(self) -> Row:
        found = []
        for opportunity, _ in self._threads:
            actions = await self.site.caller.everything(
                "get_opportunity", "actions", {"opportunity_id": opportunity.id}
            )
            found += [(action["url"], opportunity.id) for action in actions if action.get("direction") == "in"]
        return same("Answers to our comments, each logged once on its thread", self._expected, found)


async def tree(comment: Json, _: Request) -> Response:
    return Response(200, encode(comment))
