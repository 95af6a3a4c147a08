"""The engine speaks of flags, and a caller in Python has keywords."""

from __future__ import annotations

import keyword
import re
from collections.abc import Mapping

NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
# A command between backquotes is for a shell, and stays as it is.
FLAG = re.compile(
    rf"`[^`]*`|-(?<![^\s(]-)(?:-(?P<flag>[a-z][a-z-]*)|o)(?![\w/]|\.\w)(?: (?:(?P<numbers>{NUMBER}(?:,{NUMBER})*)|(?P<word>\w+))(?![\w/-]|\.\w))?"
)
# Arrays have such names where files have their paths.
DATA = re.compile(r"<(?P<name>[a-z-]+)(?: (?P<place>\d+))?(?P<step> of step \d+)?>")


def in_keywords(message: str, kinds: Mapping[str, str], inputs: str = "inputs") -> str:
    """Rewrites the flags that are among the keywords, with any value that follows them, and the names of arrays."""

    def rewritten(found: re.Match[str]) -> str:
        name = (found["flag"] or "output").replace("-", "_")
        name += "_" * keyword.iskeyword(name)
        if found[0].startswith("`") or name not in kinds:
            return found[0]
        numbers, word = found["numbers"], found["word"]
        if numbers:
            return f"{name}=[{numbers.replace(',', ', ')}]" if "," in numbers else f"{name}={numbers}"
        if word in ("nan", "inf"):
            return f"{name}={word}"
        is_refused = message.startswith(":", found.end())
        if word and (is_refused or f"'{word}'" in kinds[name] or name == "device" and word in ("cpu", "gpu", "auto")):
            return f'{name}="{word}"'
        if word and word.isupper():
            return f"{name}={word}"
        return f"`{name}` {word}" if word else f"`{name}`"

    def named(found: re.Match[str]) -> str:
        name = inputs if found["name"] == "input" else found["name"].replace("-", "_")
        if name != inputs and name not in kinds:
            return found[0]
        place = f"[{int(found['place']) - 1}]" if found["place"] else ""
        return f"`{name}{place}`{found['step'] or ''}"

    return DATA.sub(named, FLAG.sub(rewritten, message)).replace(" with commas between them", " in a list")
