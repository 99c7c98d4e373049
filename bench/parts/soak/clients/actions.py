"""Single `log_action` calls, several at a time on one post."""

from parts.soak.clients.client import Client
from parts.soak.compare import Row


class Actions(Client):
    agents = 10

    async def round(self, number: int) -> None:
        action, subject = self.site.posts.next_action()
        await self.site.log(action, **subject)

    async def recount(self) -> list[Row]:
        return [self.site.posts.enter_in_books()]
