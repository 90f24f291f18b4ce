"""Take the README's screenshots, of the sample corpus with the shipped model. It needs chromium and a CJK font.

python -m docs.images.take_screenshots
"""

import tempfile
from pathlib import Path

import kb
from kb.web.app import create_app
from kb.web.rendering import build_url
from tests.kb.web.browser import launch_chromium, run_server

OUTPUT_DIRECTORY = Path(__file__).parent
CORPUS_DIRECTORY = OUTPUT_DIRECTORY.parents[1] / "corpus"
CASE_NUMBER = "（2021）某0101刑初112号"
TIMEOUT_MILLISECONDS = 120_000


def take_screenshots(url: str) -> None:
    with launch_chromium() as browser:
        page = browser.new_page(base_url=url, viewport={"width": 1280, "height": 820})
        page.set_default_timeout(TIMEOUT_MILLISECONDS)
        page.goto("/")
        page.click("[data-example]")
        page.click("[type=submit]")
        page.wait_for_selector("#sentencing h3")
        page.screenshot(path=OUTPUT_DIRECTORY / "similar.png")
        page.goto(build_url("/judgment", id=CASE_NUMBER))
        page.screenshot(path=OUTPUT_DIRECTORY / "judgment.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory, kb.open(Path(directory) / "demo.kb", "") as knowledge_base:
        knowledge_base.ingest([CORPUS_DIRECTORY])
        with run_server(create_app(knowledge_base)) as url:
            take_screenshots(url)


if __name__ == "__main__":
    main()
