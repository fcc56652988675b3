"""Works a study's page in Chromium, as a participant does."""

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
DESKTOP = {"viewport": {"width": 1366, "height": 680}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}


class Visitor:
    def __init__(self, page, path):
        self.page, self.folder, self.faults = page, path.parent, []
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(own) or self.faults.append(r.url))
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("console", lambda said: said.type != "error" or self.faults.append(said.text))
        page.set_default_timeout(20_000)
        page.goto(path.as_uri())
        page.wait_for_selector("#welcome")

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def text(self, selector):
        return self.page.inner_text(selector)

    def sign_up(self, participant="p1", *, practise=False):
        self.click("I agree")
        self.page.keyboard.type(participant)
        self.press("Enter")
        self.click("Start")
        if not practise:
            self.click("Skip the practice")
        return self

    def download(self, button):
        with self.page.expect_download() as started:
            self.click(button)
        path = self.folder / "downloads" / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def finish(self):
        if not self.page.is_visible("#review"):
            self.click("Review")
        return self.download("Finish")
