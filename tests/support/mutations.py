"""Seeded damage to sample inputs."""

import copy
import io
import json
import zipfile

PIECES = [
    *(bytes([byte]) for byte in b"\0\xff\x1a\n\r\t \"',;|#%@{}[]()<>-+.eE09/:\\?$^*"),
    *(b"nan", b"inf", b"1e999", b"1e-999", b"1e200", b"9" * 400, b"null", b"\xef\xbb\xbf"),
    *(b"\xff\xfe", b"\n\n", b"sep=", b"@data\n", b"@attribute ", b"---|", b"1,234", b"2024-01-02"),
    *(each.encode() for each in "²₁٣½−\u2028\u00a0İ😀"),
]
VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 31, 10**6, 2**53, 2**63, 10**30, 10**400),
    *(0.5, -0.5, 1e-320, 1e149, 1e308, -1e308, "", "x", "x9", "all", "given", "nan", "\0"),
    *([], [[]], [[[]]], [0], [[0]], [1e308], [[1e308, -1e308]], ["x"], [None], {}, {"x": 1}),
]


def of_bytes(content, chance, pieces=PIECES):
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        at = chance.randrange(len(content) + 1)
        end, piece = at + chance.choice([1, 1, 2, 5, 40]), chance.choice(pieces)
        before, part, after = content[:at], content[at:end], content[end:]
        content = chance.choice(
            [
                before + after,
                before + piece + after,
                before + piece + part + after,
                before + chance.randbytes(len(part)) + after,
                before + part * chance.choice([2, 30]) + after,
                content.replace(part, piece) if part else piece,
                chance.choice([before, after, part + before + after]),
            ]
        )
    return content


def of_archive(content, chance):
    """Damages one part and packs it soundly, so that the checksum does not catch it."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        chosen = chance.choice([n for n in old.namelist() if "theme" not in n and "Props" not in n])
        for name in old.namelist():
            new.writestr(
                name, of_bytes(old.read(name), chance) if name == chosen else old.read(name)
            )
    return result.getvalue()


def of_json(content, chance):
    if chance.random() < 0.15:
        return of_bytes(content, chance)
    tree = json.loads(content)
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        places = list(_places(tree, chance))
        (node, key), (other, other_key) = chance.choice(places), chance.choice(places)
        old, how = node[key], chance.random()
        if how < 0.12:
            del node[key]
        elif how < 0.22:
            node[key] = copy.deepcopy(other[other_key])
        elif how < 0.45 and isinstance(old, list):
            node[key] = copy.deepcopy(chance.choice([old[::-1], old[:1], old[1:], old + old[-1:]]))
        elif how < 0.6 and type(old) in (int, float):
            node[key] = chance.choice([old + 1, old - 1, -old, old * 2, 0])
        else:
            node[key] = copy.deepcopy(chance.choice(VALUES))
    return json.dumps(tree).encode()


def _places(node, chance):
    """A long list counts for little more than a short one."""
    keys = node if isinstance(node, dict) else chance.sample(range(len(node)), min(len(node), 2))
    for key in keys:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key], chance)
