"""Installs what is in dist/ on clean systems, uses it, upgrades it and removes it.

It stops at the first thing that is wrong. Screenshots go to dist/screenshots/.
"""

import sys
import tempfile
from pathlib import Path

from checks import on_linux, on_macos, on_windows
from installers.commands import stage
from installers.options import parse_options, parser_for


def main() -> None:
    parser = parser_for(__doc__)
    if sys.platform != "darwin":
        parser.add_argument(
            "--older",
            type=lambda text: Path(text).resolve(),
            metavar="FOLDER",
            help="upgrade from the earlier release whose installers are here",
        )
    options = parse_options(parser)
    cache = options.cache
    for system in options.systems:
        with stage(f"Checking {system}"), tempfile.TemporaryDirectory(dir=cache.folder) as scratch:
            if system == "macos":
                on_macos.check(cache, Path(scratch))
            else:
                check = on_linux.check if system == "linux" else on_windows.check
                check(cache, Path(scratch), options.older)
    print("Every check passed.")


if __name__ == "__main__":
    main()
