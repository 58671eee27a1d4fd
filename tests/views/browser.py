"""Headless Chromium and Firefox behind one small interface. Neither may look up a host."""
import base64
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

# As Chromium's DevTools and WebDriver name them.
SPECIAL_KEYS = {"Tab": (9, "\ue004"), "Enter": (13, "\ue007")}


class Browser:
    """A subclass gives `send`, `read`, and the verbs that its protocol does differently."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.calls, self.session, self.events = 0, {}, []

    def close(self):
        self.process.terminate()
        self.process.communicate()
        self.profile.cleanup()

    def receive(self):
        self.events.append(json.loads(self.read()))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        self.send(json.dumps({"id": self.calls, "method": method, "params": params, **self.session}))
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, file, width=1280, height=900):
        self.resize(width, height)
        self.navigate(file.as_uri())
        self.settle()

    def settle(self):
        self.value("(async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); })()")


class Chromium(Browser):
    """Driven over its DevTools pipe."""
    PROGRAM = shutil.which(os.environ.get("CHROMIUM", "chromium"))

    def __init__(self):
        super().__init__()
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-sync",
                 "--disable-component-update", "--hide-scrollbars", "--remote-debugging-pipe", "--no-proxy-server",
                 "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.profile.name}"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        # The pipe is on descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", self.PROGRAM, *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def send(self, text):
        self.process.stdin.write(text.encode() + b"\0")
        self.process.stdin.flush()

    def read(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "Chromium has quit"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        return text

    def resize(self, width, height=900):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def prefer_theme(self, theme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])

    def navigate(self, url):
        loads = len(self.seen("Page.loadEventFired"))
        self.call("Page.navigate", url=url)
        while len(self.seen("Page.loadEventFired")) == loads:
            self.receive()

    def value(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def press(self, key):
        code = {"windowsVirtualKeyCode": SPECIAL_KEYS[key][0]} if key in SPECIAL_KEYS else {}
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, **code)

    def click(self, x, y):
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def swipe(self, *strokes):
        """Each stroke is one finger's (x, y, dx, dy)."""
        for step in range(7):
            points = [{"id": i, "x": x + dx * step / 6, "y": y + dy * step / 6}
                      for i, (x, y, dx, dy) in enumerate(strokes)]
            self.call("Input.dispatchTouchEvent", type="touchMove" if step else "touchStart", touchPoints=points)
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()

    def complaints(self):
        """Errors, and requests for anything but the page itself. That the tests read pixels slowly is neither."""
        urls = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        logged = [event for event in self.seen("Log.entryAdded") if "getImageData" not in event["entry"]["text"]]
        return (self.seen("Runtime.exceptionThrown") + logged
                + [url for url in urls if not url.startswith(("file:", "data:"))])

    def screenshot(self, file):
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


class Firefox(Browser):
    """Driven by WebDriver BiDi, on a port of the loopback interface that it picks itself."""
    PROGRAM = shutil.which(os.environ.get("FIREFOX", "firefox-esr")) or shutil.which("firefox")
    SETTINGS = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5,
                "dom.ipc.processPrelaunch.enabled": False, "dom.ipc.keepProcessesAlive.file": 1,
                "browser.sessionhistory.max_total_viewers": 0, "ui.systemUsesDarkTheme": 0}

    def __init__(self):
        import websocket  # which Chromium's tests can do without
        super().__init__()
        folder = self.profile.name
        Path(folder, "user.js").write_text(
            "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in self.SETTINGS.items()))
        self.process = subprocess.Popen(
            [self.PROGRAM, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"],
            env={"HOME": folder, "PATH": os.environ["PATH"]}, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
            text=True)
        address = next(line.split()[-1] for line in self.process.stderr if "WebDriver BiDi listening" in line)
        self.socket = websocket.create_connection(f"{address}/session", suppress_origin=True,
                                                  http_no_proxy=["127.0.0.1", "localhost"])
        self.send, self.read = self.socket.send, self.socket.recv
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def close(self):
        self.socket.close()
        super().close()

    def resize(self, width, height=900):
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})

    def navigate(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def value(self, script):
        reply = self.call("script.evaluate", target={"context": self.context}, awaitPromise=True,
                          expression=f"Promise.resolve({script}).then((value) => JSON.stringify(value ?? null))")
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def act(self, kind, *actions):
        self.call("input.performActions", context=self.context,
                  actions=[{"type": kind, "id": kind, "actions": actions}])

    def press(self, key):
        code = SPECIAL_KEYS[key][1] if key in SPECIAL_KEYS else key
        self.act("key", {"type": "keyDown", "value": code}, {"type": "keyUp", "value": code})

    def click(self, x, y):
        self.act("pointer", {"type": "pointerMove", "x": round(x), "y": round(y)},
                 {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def complaints(self):
        urls = [event["request"]["url"] for event in self.seen("network.beforeRequestSent")
                if event["context"] == self.context]
        return ([entry for entry in self.seen("log.entryAdded") if entry["level"] == "error"]
                + [url for url in urls if not url.startswith(("file:", "data:"))])

    def screenshot(self, file):
        file.write_bytes(base64.b64decode(self.call("browsingContext.captureScreenshot", context=self.context)["data"]))
