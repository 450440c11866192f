"""What every part of a lesson file is built from."""

from typing import Annotated

from msgspec import Meta, Struct

Line = Annotated[str, Meta(max_length=120)]
Count = Annotated[int, Meta(ge=0, le=1_000_000)]


class LessonPart(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass
