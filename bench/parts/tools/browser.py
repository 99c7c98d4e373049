"""An admin who is signed in to a project's console."""

import re
import time
import uuid
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from parts.tools.project import Project
from rig.http import PATIENCE, Request, Response
from rig.report import CheckError, check
from rig.timing import ms_since

USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
FORM = "application/x-www-form-urlencoded"
# A page can answer 200 and still say that it could not read what it is about.
ALERT = b'role="alert"'


@dataclass
class Browser:
    """Methods that return a number return the milliseconds that their request took."""

    project: Project
    cookie: str = ""

    def __post_init__(self) -> None:
        self.last = Response(0, b"")

    @classmethod
    async def sign_in(cls, project: Project) -> Self:
        browser = cls(project)
        await browser.post("/console/sign-in", FORM, urlencode({"key": project.api.key}).encode())
        browser.cookie = browser.last.headers["set-cookie"].partition(";")[0]
        return browser

    async def get(self, path: str, status: int = 200) -> float:
        ms = await self.send(Request("GET", path, self._headers()), status)
        check(ALERT not in self.last.body, f"{path} shows an error")
        return ms

    async def submit(self, path: str, **fields: str) -> float:
        return await self.post(path, FORM, urlencode({**fields, "idempotency_key": uuid.uuid4().hex}).encode())

    async def post(self, path: str, content_type: str, body: bytes, status: int = 303) -> float:
        return await self.send(Request("POST", path, {**self._headers(), "content-type": content_type}, body), status)

    async def send(self, request: Request, status: int) -> float:
        started = time.perf_counter()
        try:
            self.last = await self.project.server.send(request)
        except TimeoutError:
            raise CheckError(f"{request.path} gave no answer in {PATIENCE:.0f} s") from None
        ms = ms_since(started)
        check(self.last.status == status, f"{request.path} gave status {self.last.status}")
        return ms

    def find(self, pattern: str) -> str:
        """What the pattern's group matches in the last response."""
        if not (found := re.search(pattern, self.last.body.decode())):
            raise CheckError(f"a page has nothing like {pattern}")
        return found[1]

    async def find_on(self, page: str, pattern: str) -> str:
        await self.get(page)
        return self.find(pattern)

    def _headers(self) -> dict[str, str]:
        return {"user-agent": USER_AGENT, "origin": self.project.server.origin, "cookie": self.cookie}
