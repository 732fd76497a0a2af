"""The modules that a Python script imports from its own folder."""

import re
from pathlib import Path

# Not parsed, since the script may be for another version of Python. A name too many does no harm.
IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t].*", re.MULTILINE)


def find_imported(script: Path) -> list[Path]:
    """Directly or through each other. A package counts as a whole."""
    found, waiting = {script}, [script]
    while waiting:
        lines = IMPORT.findall(waiting.pop().read_text(encoding="utf-8-sig", errors="replace"))
        for name in set(re.findall(r"\w+", " ".join(lines))):
            files = {*script.parent.glob(f"{name}.py"), *script.parent.glob(f"{name}/**/*.py")}
            waiting += files - found
            found |= files
    return sorted(found - {script})
