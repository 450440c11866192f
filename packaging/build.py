"""Builds the installers into dist/, installing the tools that this needs.

Debian builds for Linux and, under wine, for Windows. A Mac builds for macOS.
"""

import shutil

from installers import environment, icons, linux, macos, windows
from installers.commands import stage
from installers.options import parse_options, parser_for
from installers.project import DIST

_BUILDERS = {"linux": linux.build, "windows": windows.build, "macos": macos.build}


def main() -> None:
    options = parse_options(parser_for(__doc__))
    cache = options.cache
    DIST.mkdir(exist_ok=True)
    shutil.rmtree(cache.work, ignore_errors=True)
    cache.work.mkdir(parents=True)
    with stage("Building the wheel and the icons"):
        environment.build_wheel(cache)
        icons.draw(cache)
    for system in options.systems:
        for installer in _BUILDERS[system](cache):
            print(f"{installer}  {installer.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
