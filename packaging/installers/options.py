"""The command line that build.py and verify.py have in common."""

import argparse
import platform
import sys
from pathlib import Path

from installers.project import ROOT, Cache

_SYSTEMS = ["macos"] if sys.platform == "darwin" else ["linux", "windows"]


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=_SYSTEMS, help="leave the other systems out")
    parser.add_argument(
        "--cache",
        type=Path,
        default=ROOT / "build",
        metavar="FOLDER",
        help="where to keep tools between runs (default: build/)",
    )
    return parser


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """What was given, with the `systems` to work on, and `cache` as a `Cache`."""
    given = parser.parse_args()
    if sys.platform != "darwin" and (sys.platform, platform.machine()) != ("linux", "x86_64"):
        parser.error("this needs Debian on x86-64, or a Mac")
    given.cache.mkdir(parents=True, exist_ok=True)
    given.systems = [given.only] if given.only else _SYSTEMS
    given.cache = Cache(given.cache.resolve())
    return given
