"""The .deb and the tar.gz, used by an ordinary user of a clean Debian."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from installers.commands import run
from installers.project import DEB, RUNTIME, TARBALL, VERSION, Cache

from checks import upgrading
from checks.claims import AWKWARD, built, claim, passes_selftest, save_a_run
from checks.clean_debian import HOME, Debian, fresh_debian
from checks.screen import running, virtual_screen

_FOLDER = f"{HOME}/{AWKWARD}"
_SAVED = f"{_FOLDER}/my run é.nnsim"
_TITLE = "^my run .*nnsim.* nnsim$"
_INSTALL = ("apt-get", "install", "--yes", "--no-install-recommends")


def check(cache: Cache, scratch: Path, older: Path | None) -> None:
    built(DEB, 65)
    built(TARBALL, 100)
    with virtual_screen() as screen:
        debian = fresh_debian(cache, scratch / "debian", screen)
        for installer in (DEB, TARBALL):
            run("install", "--mode=644", installer, debian.path("/tmp"))
        debian.as_user("mkdir", _FOLDER)
        _install(debian)
        _double_click(debian)
        _upgrade(debian, upgrading.installer_in(older, "*.deb") if older else _as_older(scratch))
        _remove(debian)
        _unpack(debian)


def _install(debian: Debian) -> None:
    debian.as_root(*_INSTALL, f"/tmp/{DEB.name}")
    pythons = [*debian.root.glob("usr/bin/python*"), *debian.root.glob("usr/lib/*/libpython*")]
    claim("the .deb installs on a Debian with no Python", not pythons, pythons)
    terms = debian.path("usr/share/doc/nnsim/copyright").read_text(encoding="utf-8")
    claim("it has a copyright file", all(name in terms for name in ("MIT", "LGPL", "STIX")))
    nnsim = partial(debian.as_user, "nnsim")
    passes_selftest(".deb", nnsim)
    save_a_run(nnsim, _SAVED)


def _as_older(scratch: Path) -> Path:
    tree, older = scratch / "older", scratch / "older.deb"
    run("dpkg-deb", "--raw-extract", DEB, tree)
    control, version = tree / "DEBIAN" / "control", upgrading.PRETENDED_VERSION
    control.write_text(control.read_text().replace(f"Version: {VERSION}", f"Version: {version}"))
    (tree / "usr/lib/nnsim" / RUNTIME / upgrading.LEFTOVER).touch()
    run("dpkg-deb", "-Znone", "--build", tree, older)
    return older


def _upgrade(debian: Debian, older: Path) -> None:
    def window(*arguments: str) -> AbstractContextManager[object]:
        return running(debian.user_command("nnsim", *arguments))

    user = upgrading.User(
        debian.screen,
        partial(debian.as_user, "nnsim"),
        window,
        debian.path(HOME),
        lambda path: f"/{path.relative_to(debian.root)}",
        "linux",
    )
    folder = debian.path("usr/lib/nnsim")
    fresh = set(folder.rglob("*"))
    run("install", "--mode=644", older, debian.path("/tmp/older.deb"))
    debian.as_root("dpkg", "--install", "/tmp/older.deb")
    obsolete = set(folder.rglob("*")) - fresh
    upgrading.work_until_a_crash(user)
    debian.as_root(*_INSTALL, f"/tmp/{DEB.name}")
    left = set(folder.rglob("*")) ^ fresh
    claim(f"an upgrade removes the older copy's {len(obsolete)} files", obsolete and not left, left)
    upgrading.finds_it_all_again(user)


def _double_click(debian: Debian) -> None:
    # What a desktop has, installed only now so that it could not hide a missing dependency.
    debian.as_root(*_INSTALL, "libglib2.0-bin", "shared-mime-info", "desktop-file-utils")
    faults = debian.as_user("desktop-file-validate", "/usr/share/applications/nnsim.desktop")
    claim("the menu entry is valid", not faults, faults)
    opening = ("sh", "-c", 'gio open "$0" && sleep infinity')
    with running(debian.user_command(*opening, _SAVED)):
        debian.screen.expect("the desktop opens a saved file with nnsim", _TITLE, "linux-deb")
    debian.path(f"{_FOLDER}/damaged.nnsim").write_text("{")
    with running(debian.user_command(*opening, f"{_FOLDER}/damaged.nnsim")):
        statement = "a damaged file is explained"
        debian.screen.expect(statement, "^nnsim cannot start", "linux-damaged", fewest_colors=20)


def _remove(debian: Debian) -> None:
    debian.as_root("apt-get", "purge", "--yes", "nnsim")
    left = [each for top in ("usr", "etc", "opt") for each in debian.path(top).rglob("*nnsim*")]
    claim("removing it leaves nothing of nnsim", not left, left)
    claim("the user's file stays", debian.path(_SAVED).exists())


def _unpack(debian: Debian) -> None:
    debian.as_user("tar", "--extract", "--file", f"/tmp/{TARBALL.name}", "-C", _FOLDER)
    program = f"{_FOLDER}/nnsim-{VERSION}/nnsim"
    passes_selftest(f"tar.gz in “{AWKWARD}”", partial(debian.as_user, program))
    passes_selftest("the same with no locale", partial(debian.as_user, "env", "LANG=C", program))
    with running(debian.user_command(program, _SAVED)):
        debian.screen.expect("it opens a saved file", _TITLE, "linux-tar")
