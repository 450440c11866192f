"""Reading a whole file within the size limit, and replacing one without risk to the old."""

import contextlib
import hashlib
import os
import secrets
import shutil
from pathlib import Path

from nnsim import _limits as limits
from nnsim._errors import NnsimError


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limits.FILE_BYTES
            content = b"" if too_large else file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise NnsimError(f"Cannot read {path}: {error.strerror}.") from error
    if too_large or len(content) > limits.FILE_BYTES:
        raise NnsimError(f"{path.name} is past the limit of {limits.FILE_BYTES // 10**6} MB.")
    return content


def write_atomically(path: Path, content: bytes) -> None:
    """Writes beside the file, then swaps, so a failure leaves any earlier file as it was."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".nnsim-{secrets.token_hex(6)}.tmp"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise NnsimError(f"Cannot save {path}: it is read-only, or not a file.")
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):  # a new file, or a drive that has no permissions
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise NnsimError(f"Cannot save {path}: {error.strerror}.") from error


def fingerprint(path: Path) -> bytes | None:
    """Differs whenever the file's content does. None if there is no file to read."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    return None
