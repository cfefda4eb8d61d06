"""A headless Chromium, driven over its DevTools pipe."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


class Tab:
    def __init__(self, process):
        self._process = process
        self._unread = b""
        self._session = {}
        self._calls = 0
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        reply = self._until(lambda message: message.get("id") == self._calls)
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        if not self.seen("Page.loadEventFired"):
            self._until(lambda message: message.get("method") == "Page.loadEventFired")

    def run(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map(found => found.textContent)")

    def click(self, selector):
        self.run(f"document.querySelector({selector!r}).click()")

    def enter(self, selector, value):
        self.run(
            f"Object.assign(document.querySelector({selector!r}), {{value: {json.dumps(value)}}});"
            f"for (const type of ['input', 'change'])"
            f"  document.querySelector({selector!r}).dispatchEvent(new Event(type))"
        )

    def wait_for(self, selector):
        self.run(
            f"new Promise((done, fail) => {{ setTimeout(fail, 20000);"
            f"setInterval(() => document.querySelector({selector!r}) && done(), 5) }})"
        )

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def _until(self, is_awaited):
        while True:
            while b"\0" not in self._unread:
                piece = os.read(self._process.stdout.fileno(), 1 << 20)
                assert piece, "Chromium has ended"
                self._unread += piece
            message, _, self._unread = self._unread.partition(b"\0")
            self.events.append(json.loads(message))
            if is_awaited(self.events[-1]):
                return self.events[-1]


@contextmanager
def open_tab(profile, reaching=None):
    """No host can be reached, but the one that is named."""
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND" + (f", EXCLUDE {reaching}" if reaching else ""),
        "--remote-debugging-pipe",
        f"--user-data-dir={profile}",
    ]
    argv = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", CHROMIUM, *flags]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Tab(process)
        finally:
            process.terminate()
