"""Starting the app, and using it in Chromium as a person would: by the words on its pages."""

import re
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect
from support import environment

PATIENCE = 120_000  # milliseconds; a first run compiles the kernels
expect.set_options(timeout=30_000)


@contextmanager
def serving(folder, *command, variables=None):
    """Yields the address. Fails if the server printed a traceback."""
    command = command or ("farina", "app", "--no-browser")
    # Under Wine, Python cannot write to a file of the host's, but to a pipe.
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    printed = []
    server = subprocess.Popen(command, cwd=folder, env=variables or environment(), **options)
    try:
        address = server.stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:"), address + server.stdout.read()
        threading.Thread(target=printed.extend, args=(server.stdout,), daemon=True).start()
        yield address
    finally:
        server.kill()
        server.wait()
        print(*printed, sep="")
    assert "Traceback" not in "".join(printed)


@contextmanager
def opened(browser, address, width=1280, height=800):
    """Fails if a page raised an error, or asked another host for anything."""
    context = browser.new_context(viewport={"width": width, "height": height})
    context.set_default_timeout(30_000)
    faults = []
    own = urlsplit(address).netloc
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda request: urlsplit(request.url).netloc in (own, "") or faults.append(request.url))
    try:
        yield Tab(context.new_page(), address).home()
    finally:
        context.close()
    assert faults == []


class Tab:
    def __init__(self, page, address):
        self.page = page
        self.address = address

    def _connected(self):
        self.page.wait_for_function("window.did_handshake")
        return self

    def home(self):
        self.page.goto(self.address)
        return self._connected()

    def reload(self):
        self.page.reload()
        return self._connected()

    def another(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return Tab(page, self.address)._connected()

    def arrives_at(self, page):
        self.page.wait_for_url(re.compile(rf"/{page}\b"), timeout=PATIENCE)
        return self._connected()

    def group(self, name):
        return self.page.get_by_role("group", name=name).first

    def button(self, name, within=None):
        return (self.group(within) if within else self.page).get_by_role("button", name=name, exact=True)

    def click(self, name, within=None):
        self.button(name, within).click()

    def ask(self, question):
        self.page.locator(".questions").get_by_role("button", name=re.compile(f"^{question}")).click()

    def pick(self, within, *names):
        for name in names:
            was_pressed = self.button(name, within).get_attribute("aria-pressed")
            self.click(name, within)
            expect(self.button(name, within)).not_to_have_attribute("aria-pressed", was_pressed)

    def has_picked(self, within, names):
        expect(self.group(within).locator("[aria-pressed=true]")).to_have_text(names)

    def field(self, label, within=None):
        return (self.group(within) if within else self.page).get_by_label(label, exact=True)

    def type(self, label, text, within=None):
        self.field(label, within).fill(str(text))
        self.field(label, within).blur()

    def choose(self, label, option, within=None):
        place = self.group(within) if within else self.page
        place.locator(".q-select", has_text=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()
        expect(self.page.get_by_role("listbox")).to_have_count(0)

    def unfold(self, title):
        self.page.locator("summary", has_text=title).click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def drop(self, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.click("Choose a file")
        chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})

    def drag(self, name, text):
        script = "([name, text]) => { const t = new DataTransfer(); t.items.add(new File([text], name)); return t }"
        carried = {"dataTransfer": self.page.evaluate_handle(script, [name, text])}
        self.page.locator(".drop").dispatch_event("dragover", carried)
        self.page.locator(".q-uploader__dnd").dispatch_event("drop", carried)

    def bring(self, name, content):
        self.drop(name, content)
        return self.arrives_at("table")

    def says(self, text, within=None):
        place = self.group(within) if within else self.page
        expect(place.get_by_text(text).locator("visible=true").first).to_be_visible(timeout=PATIENCE)

    def command(self, ending=""):
        """Once it ends as given."""
        code = self.page.locator(".command .code").first
        expect(code).to_have_text(re.compile(f"^farina .*{re.escape(ending)}$"))
        return code.text_content()

    def download(self, target):
        with self.page.expect_download() as download:
            target.click()
        return download.value.path().read_bytes()

    def link(self, name):
        return self.page.get_by_role("link", name=name).first

    def report(self):
        report = self.page.frame_locator("iframe[title='The report']")
        expect(report.locator("#summary")).to_be_visible(timeout=PATIENCE)
        return report

    def run(self, action):
        """Returns the report's summary."""
        self.click(action)
        return self.arrives_at("study").report().locator("#summary").inner_text()
