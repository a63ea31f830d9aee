"""A real Chromium against a real `settle serve`. A page that logs a fault or breaks the CSP fails its test."""

import os
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from settle.access.service.links import sign_in_link

FRONTEND = Path(__file__).parents[2] / "frontend"
AXE = FRONTEND / "node_modules" / "axe-core" / "axe.min.js"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")  # the first is much the fastest
SERIOUS_VIOLATIONS = """async (withSidebar) => {
    const dialog = [...document.querySelectorAll("[role=dialog]")].at(-1);
    const part = dialog ?? (withSidebar ? document : { exclude: "header:has(nav[aria-label=Main])" });
    const isSerious = ({ impact }) => ["serious", "critical"].includes(impact);
    const lesser = axe._audit.rules.filter((rule) => rule.impact && !isSerious(rule));
    const rules = Object.fromEntries(lesser.map(({ id }) => [id, { enabled: false }]));
    const { violations } = await axe.run(part, { resultTypes: ["violations"], preload: false, rules });
    return violations
        .filter(isSerious)
        .map(({ help, nodes }) => [help, nodes.slice(0, 3).map((node) => node.html)]);
}"""
expect.set_options(timeout=20_000)


def _require(found, lacking):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The browser journeys need {lacking}.")


class Windows:
    """Each has its own cookies. They are lent again once emptied, since the app loads in half the time from a cache."""

    def __init__(self, browser):
        self.browser, self.faults, self.idle = browser, [], defaultdict(list)

    def lend(self, url, locale):
        if self.idle[url, locale]:
            return self.idle[url, locale].pop()
        page = self.browser.new_context(base_url=url, locale=locale, reduced_motion="reduce").new_page()
        page.on("console", self._log)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("response", lambda reply: reply.status == 500 and self.faults.append(f"500 from {reply.url}"))
        return page

    def take_back(self, page, url, locale):
        for opened in page.context.pages[1:]:
            opened.close()
        page.goto("/icon.svg")  # the same site, with no script
        page.unroute_all(behavior="ignoreErrors")
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        page.context.clear_cookies()
        self.idle[url, locale].append(page)

    def _log(self, message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)


@pytest.fixture(scope="package")  # no wider: Playwright holds the thread's event loop while it is open
def windows():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    _require(path, "Chromium on PATH")
    _require((FRONTEND / "dist").exists() and AXE.exists(), "`npm ci && npm run build` in frontend/")
    no_gpu = ["--disable-gpu", "--disable-software-rasterizer"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=no_gpu) as browser:
        yield Windows(browser)


@pytest.fixture
def visit(windows, live):
    """`visit(company, "/queue")` is a page as that member sees it. With None for a company, nobody is signed in."""
    lent = []
    windows.faults.clear()

    def open_page(company, path="/", *, phone=False, dark=False, locale="en-US"):
        page = windows.lend(live.url, locale)
        lent.append((page, locale))
        page.set_viewport_size(PHONE if phone else DESKTOP)
        page.emulate_media(color_scheme="dark" if dark else "light")
        if company:
            token = sign_in_link(live.database, [company.member]).partition("#")[2]
            assert page.request.post("/v1/auth/links/redeem", data={"token": token}).ok
        page.goto(path)
        return page

    yield open_page
    faults = list(windows.faults)
    for page, locale in lent:
        windows.take_back(page, live.url, locale)
    assert faults == []


@pytest.fixture(scope="package")
def look():
    """`look(page, "name")` waits for a screen, and has axe check it if no screen of that name has been checked.

    Of an open dialog only the dialog is checked, and the sidebar only where that is asked for. With SHOTS set to a
    folder, the screen is saved there in light, in dark and at a phone's width.
    """
    checked = set()

    def check(page, name, *, sidebar=False):
        expect(page.locator("body:has(h1):not(:has([aria-busy=true]))")).to_be_attached()
        if name in checked:
            return
        if folder := os.environ.get("SHOTS"):
            _save_shots(page, Path(folder), name)
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        assert page.evaluate(SERIOUS_VIOLATIONS, sidebar) == []
        checked.add(name)

    return check


def _save_shots(page, folder, name):
    size, dark = page.viewport_size, page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    for view, scheme, viewport in (("light", "light", size), ("dark", "dark", size), ("phone", "light", PHONE)):
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=folder / f"{name}-{view}.png")
    page.set_viewport_size(size)
    page.emulate_media(color_scheme="dark" if dark else "light")
