"""The console's two forms that leave to a job what they have no time for: importing a sheet, and deleting a project."""

import asyncio

from parts.tools.browser import Browser
from parts.tools.project import Project
from parts.tools.steps import show
from rig import sheet
from rig.product import PROJECT
from rig.report import check, progress, table
from rig.timing import timed

ROWS = 1000
MOST_ROWS = 10_000
IMPORTED = "(The last sheet is imported)"
IMPORT = "/console/import"
BOUNDARY = "sheet-boundary"
LARGEST_PROJECT_FOR_A_SHEET = 50_000
MOST_TICKS = 50


async def run(projects: list[Project]) -> None:
    browsers = [await Browser.sign_in(project) for project in projects]
    for caption, measure in {
        "An uploaded sheet, once": import_sheet,
        "Erasing a project, once": delete_project,
    }.items():
        small, large = [await measure(browser) for browser in browsers]
        show(caption, [project.size for project in projects], {name: (small[name], large.get(name)) for name in small})
    await cut_off_import(projects[0])


async def upload(browser: Browser, rows: int) -> float:
    progress("uploading a sheet")
    path = browser.project.cli.bench.scratch / "upload.csv"
    sheet.write(path, rows, first_post=browser.project.size)
    head = f'--{BOUNDARY}\r\ncontent-disposition: form-data; name="file"; filename="{path.name}"\r\n\r\n'
    body = head.encode() + path.read_bytes() + f"\r\n--{BOUNDARY}--\r\n".encode()
    return await browser.post(f"{IMPORT}/file", f"multipart/form-data; boundary={BOUNDARY}", body)


async def press_import(browser: Browser) -> float:
    """On the page that the browser shows."""
    return await browser.submit(IMPORT, do="import", id=browser.find(r'name="id" value="(.+?)"'))


async def import_sheet(browser: Browser) -> dict[str, float]:
    ms = {f"Uploading a sheet of {ROWS:,} rows": await upload(browser, ROWS)}
    ms["The page that checks it"] = await browser.get(IMPORT)
    if browser.project.size > LARGEST_PROJECT_FOR_A_SHEET:
        browser.find("(too large to compare)")
        return ms
    ms["Importing it"] = await press_import(browser)
    await browser.find_on(IMPORT, IMPORTED)
    return ms


async def cut_off_import(project: Project) -> None:
    """The largest sheet, into an empty project. The server is killed at the first rows, so the job has the rest."""
    await project.restart()
    browser = await Browser.sign_in(project)
    ms = {"Uploading it": await upload(browser, MOST_ROWS), "The page that checks it": await browser.get(IMPORT)}
    importing = asyncio.create_task(press_import(browser))
    while not importing.done() and not (await project.api.rest("list_opportunities", {"limit": 1}))["opportunities"]:
        await asyncio.sleep(0.01)
    project.server.kill()
    (answer,) = await asyncio.gather(importing, return_exceptions=True)
    check(isinstance(answer, ConnectionError), f"an import that should be cut off gave {answer!r}")
    ms["The tick that imports the rest"] = await timed(project.cli.run("tick", "--all"))
    await project.restart()
    await browser.find_on(IMPORT, IMPORTED)
    table(f"A sheet of {MOST_ROWS:,} rows whose import is cut off, once.", ["", "ms"], ms.items())


async def delete_project(browser: Browser) -> dict[str, float]:
    progress("deleting a project")
    cli = browser.project.cli
    await cli.run("project", "create", "next", "--timezone", "UTC")
    form = await browser.submit(
        "/console/delete-project", do="delete-project", id=PROJECT, confirm=PROJECT, successor="next"
    )
    browser.project.server.kill()

    async def erase() -> None:
        for _ in range(MOST_TICKS):
            # The one job that stays is settlement.
            if (await cli.run_json("tick", "--all"))["ran"] == 1:
                return
        check(False, f"a project is not erased after {MOST_TICKS} ticks")

    return {"The console's form": form, "The ticks that erase the rest": await timed(erase())}
