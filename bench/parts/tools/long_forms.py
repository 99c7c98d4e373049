"""The console's two forms that leave to a job what they have no time for: importing a sheet, and deleting a project."""

from parts.tools.browser import Browser
from parts.tools.project import Project
from parts.tools.steps import show
from rig import sheet
from rig.product import PROJECT
from rig.report import check, progress
from rig.timing import timed

ROWS = 1000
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


async def import_sheet(browser: Browser) -> dict[str, float]:
    progress("uploading a sheet")
    project = browser.project
    path = project.cli.bench.scratch / "upload.csv"
    sheet.write(path, ROWS, first_post=project.size)
    head = f'--{BOUNDARY}\r\ncontent-disposition: form-data; name="file"; filename="{path.name}"\r\n\r\n'
    body = head.encode() + path.read_bytes() + f"\r\n--{BOUNDARY}--\r\n".encode()
    upload = await browser.post(f"{IMPORT}/file", f"multipart/form-data; boundary={BOUNDARY}", body)
    ms = {f"Uploading a sheet of {ROWS:,} rows": upload}
    ms["The page that checks it"] = await browser.get(IMPORT)
    if project.size > LARGEST_PROJECT_FOR_A_SHEET:
        browser.find("(too large to compare)")
        return ms
    ms["Importing it"] = await browser.submit(IMPORT, do="import", id=browser.find(r'name="id" value="(.+?)"'))
    await browser.get(IMPORT)
    browser.find("(The last sheet is imported)")
    return ms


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
