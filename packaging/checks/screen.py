"""A screen of the check's own, to watch windows open on."""

import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from installers.commands import Word, attempt, environment_with, require_debian_packages, run
from installers.project import DIST

from checks.claims import claim

_PATIENCE_SECONDS = 90
_SECONDS_BETWEEN_KEYS = "1"  # time for a menu to open
_FIRST_DISPLAY = 90  # far from any real one


@dataclass(frozen=True)
class Screen:
    number: int

    @property
    def display(self) -> str:
        return f":{self.number}"

    @property
    def socket(self) -> Path:
        return Path(f"/tmp/.X11-unix/X{self.number}")

    def expect(self, statement: str, title: str, name: str, fewest_colors: int = 2000) -> None:
        """Waits for a window whose title matches to be drawn, and photographs it."""
        picture, on_screen = DIST / "screenshots" / f"{name}.png", {"DISPLAY": self.display}
        picture.parent.mkdir(exist_ok=True)
        search = ["xdotool", "search", "--onlyvisible", "--name", title]
        deadline, sightings = time.monotonic() + _PATIENCE_SECONDS, 0
        while sightings < 2 and time.monotonic() < deadline:  # the first may be half painted
            time.sleep(1)
            status, _ = attempt(*search, env=on_screen | {"LC_ALL": "C.UTF-8"})
            run("import", "-silent", "-window", "root", picture, env=on_screen)
            colors = int(run("identify", "-format", "%k", picture))
            sightings = sightings + 1 if status == 0 and colors >= fewest_colors else 0
        claim(f"{statement}: {picture.name}", sightings == 2, f"Expected the window “{title}”.")

    def press(self, title: str, *keys: str) -> None:
        """Types into a window. There is no window manager to give it the focus."""
        self._xdotool("windowfocus", "--sync", self._window(title))
        for key in keys:  # xdotool's own --delay also holds a key down, until it repeats
            self._xdotool("key", key, "sleep", _SECONDS_BETWEEN_KEYS)

    def click(self, title: str, x: int, y: int) -> None:
        window = self._window(title)
        self._xdotool("mousemove", "--window", window, str(x), str(y), "sleep", "1", "click", "1")

    def is_dark(self, title: str) -> bool:
        window = self._window(title)
        brightness = ("-format", "%[fx:mean]", "info:")
        on_screen = {"DISPLAY": self.display}
        return float(run("import", "-silent", "-window", window, *brightness, env=on_screen)) < 0.5

    def _window(self, title: str) -> str:
        return self._xdotool("search", "--onlyvisible", "--name", title).split()[0]

    def _xdotool(self, *arguments: str) -> str:
        return run("xdotool", *arguments, env={"DISPLAY": self.display, "LC_ALL": "C.UTF-8"})


@contextmanager
def virtual_screen() -> Iterator[Screen]:
    require_debian_packages("xvfb", "xdotool", "imagemagick")
    free = next(n for n in count(_FIRST_DISPLAY) if not Path(f"/tmp/.X{n}-lock").exists())
    screen = Screen(free)
    server = ["Xvfb", screen.display, "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"]
    with running(server) as process:
        while not screen.socket.exists() and process.poll() is None:
            time.sleep(0.1)
        yield screen


@contextmanager
def running(
    command: Sequence[Word], env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(
        command, env=environment_with(env or {}), stdin=nowhere, stdout=nowhere
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
