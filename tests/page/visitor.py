"""Works a study's page in a browser, as a participant does."""

from aaf_desktop.study.making.design import StudyDesign, collect_material, draft_study
from aaf_desktop.study.making.handout import Handout
from aaf_desktop.study.merging.gathering import read_answers
from tests.toy import toy_run

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
DESKTOP = {"viewport": {"width": 1366, "height": 680}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
LANDSCAPE = PHONE | {"viewport": {"width": 740, "height": 320}}


def page_of(folder, runs=None, **choices):
    draft = draft_study(collect_material(runs or [toy_run()]), StudyDesign(**choices))
    handout = Handout(draft, folder / "s.aafstudy", pages=True)
    handout.save()
    return handout.page_files[0]


def verdicts(path):
    return list(read_answers([path]).participants[0].verdicts.values())


class Visitor:
    """Firefox saves a results file without telling its driver, so its `downloads` are watched."""

    def __init__(self, page, path, downloads=None):
        self.page, self.folder, self.downloads, self.faults = page, path.parent, downloads, []
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(own) or self.faults.append(r.url))
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("console", lambda said: said.type != "error" or self.faults.append(said.text))
        page.on("dialog", lambda warning: warning.accept())  # on leaving
        page.set_default_timeout(20_000)
        page.goto(path.as_uri())
        page.wait_for_selector("#welcome")

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def tap(self, selector, times=1):
        """At the right end of the first match. Firefox's driver has no finger, so it clicks."""
        box = self.page.locator(selector).first.bounding_box()
        is_firefox = self.page.context.browser.browser_type.name == "firefox"
        touch = self.page.mouse.click if is_firefox else self.page.touchscreen.tap
        for _ in range(times):
            touch(box["x"] + box["width"] - 20, box["y"] + box["height"] / 2)
            self.page.wait_for_timeout(60)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def text(self, selector):
        return self.page.inner_text(selector)

    def give_id(self, participant):
        self.click("I agree")
        self.page.keyboard.type(participant)
        self.press("Enter")

    def resume(self, participant):
        self.give_id(participant)
        self.click("That was me")
        self.page.wait_for_selector("#tools")
        return self

    def write_note(self, text):
        self.press("n")
        self.page.fill("#note-text", text)
        self.press("Enter")

    def sign_up(self, participant="p1", *, practise=False):
        self.give_id(participant)
        self.click("Start")
        if not practise:
            self.click("Skip the practice")
        return self

    def download(self, button):
        if self.downloads:
            self.click(button)
            return self._arrived()
        with self.page.expect_download() as started:
            self.click(button)
        path = self.folder / "downloads" / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def _arrived(self):
        for _ in range(400):
            for file in self.downloads.glob("*.aafresults"):
                if file.read_bytes().endswith(b"}"):
                    (self.folder / "downloads").mkdir(exist_ok=True)
                    return file.replace(self.folder / "downloads" / file.name)
            self.page.wait_for_timeout(50)
        raise AssertionError("nothing was downloaded")

    def finish(self):
        if not self.page.is_visible("#review"):
            self.click("Review")
        return self.download("Finish")
