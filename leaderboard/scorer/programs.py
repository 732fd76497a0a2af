"""The ways to run a scoring program: as a command, or as a Codabench program folder in a sandbox."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from string import Template
from typing import Protocol

import yaml

from leaderboard.scorer.imports import find_imported
from leaderboard.services.errors import UserError

INSIDE = {"input": "/app/input", "output": "/app/output", "program": "/app/program"}
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
SCRIPTS = (".py", ".sh", ".r", ".pl", ".rb", ".js", ".jl", ".jar", ".pyz")
INTERPRETERS = ("python", "sh", "bash")
PREFIXES = "import json, sys; print(json.dumps([sys.prefix, sys.base_prefix]))"


class Program(Protocol):
    def describe(self) -> list[str]:
        """What it is now. When this changes, entries are scored again."""

    def prepare(self, folder: Path) -> list[str]:
        """The command that scores `folder`/input, and writes to `folder`/output."""

    def stop(self, folder: Path) -> None:
        """End whatever outlives that command's processes."""


def digest_path(path: Path) -> str:
    """Of a file, or of the files in a folder. Hidden files and Python's caches come and go."""
    if not path.is_dir():
        status = path.stat()
        return _digest_file(path, status.st_ctime_ns, status.st_size)
    files = [file for file in sorted(path.rglob("*")) if file.is_file()]
    kept = [
        f for f in files if not any(p.startswith((".", "__pycache__")) for p in f.relative_to(path).parts)
    ]
    return digest_words(f"{file.relative_to(path).as_posix()} {digest_path(file)}" for file in kept)


def digest_words(words: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(words)).encode()).hexdigest()


@lru_cache(maxsize=2**16)
def _digest_file(path: Path, *_stamp: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class Command:
    words: Sequence[str]

    def __post_init__(self) -> None:
        if not shutil.which(self.words[0]):
            raise UserError(
                f"There is no program “{self.words[0]}” to run. Write it like: -- python score.py"
            )

    def describe(self) -> list[str]:
        """The arguments, with each script's text for its path. Paths and interpreters differ by machine."""
        first, *others = self.words
        path = Path(shutil.which(first) or first)
        is_interpreter = others and (
            path.name.rstrip("0123456789.") in INTERPRETERS or any(map(_is_script, others))
        )
        described = [_digest_script(Path(word)) if _is_script(word) else word for word in others]
        return described if is_interpreter else [_digest_script(path), *described]

    def prepare(self, folder: Path) -> list[str]:
        return [*self.words, str(folder / "input"), str(folder / "output")]

    def stop(self, folder: Path) -> None:
        pass


def _digest_script(path: Path) -> str:
    modules = find_imported(path.resolve()) if path.suffix.lower() == ".py" else []
    return digest_words(map(digest_path, [path, *modules]))


def _is_script(word: str) -> bool:
    """Any other file may be one that the program writes to."""
    return word.lower().endswith(SCRIPTS) and os.path.isfile(word)


@dataclass(frozen=True)
class ProgramFolder:
    """It gets a copy of its folder, since many programs write beside themselves."""

    path: Path

    def read_command(self) -> list[str]:
        for name in ("metadata.yaml", "metadata.yml", "metadata"):
            if (file := self.path / name).is_file():
                try:
                    words = shlex.split(yaml.safe_load(file.read_bytes())["command"] or "")
                except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError):
                    words = []
                if words:
                    return [Template(word).safe_substitute(INSIDE) for word in words]
        raise UserError(f"{self.path} needs a metadata.yaml with a line like “command: python3 scoring.py”.")

    def describe(self) -> list[str]:
        self.read_command()
        return [digest_path(self.path)]

    def list_mounts(self, folder: Path) -> list[tuple[str, str]]:
        shutil.copytree(self.path, folder / "program", copy_function=shutil.copy)
        return [(str(folder / name), inside) for name, inside in INSIDE.items()]


@dataclass(frozen=True)
class Sandboxed(ProgramFolder):
    """Under bubblewrap. It sees the system's programs and one Python, and no home folder or network."""

    python: str = sys.executable

    @cached_property
    def sandbox(self) -> list[str]:
        if not shutil.which("bwrap"):
            raise UserError("--program needs bubblewrap, on Linux. Install it, or use --image.")
        if not (python := shutil.which(self.python)):
            raise UserError(f"There is no Python at {self.python}.")
        prefixes = json.loads(subprocess.run([python, "-Ic", PREFIXES], capture_output=True).stdout or "[]")
        words = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--clearenv"]
        words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for path in (*SYSTEM, *prefixes):
            words += ["--ro-bind-try", path, path]
        search = f"{os.path.dirname(os.path.abspath(python))}:/usr/local/bin:/usr/bin:/bin"
        for name, value in {"PATH": search, "HOME": "/tmp", "LANG": "C.UTF-8"}.items():
            words += ["--setenv", name, value]
        trial = subprocess.run([*words, "true"], capture_output=True, text=True)
        if trial.returncode:
            raise UserError(f"bubblewrap does not work on this machine: {trial.stderr.strip()}")
        return words

    def describe(self) -> list[str]:
        assert self.sandbox  # A machine that cannot run it must not take entries, and fail them.
        return super().describe()

    def prepare(self, folder: Path) -> list[str]:
        mounts = [word for mount in self.list_mounts(folder) for word in ("--bind", *mount)]
        return [*self.sandbox, *mounts, "--chdir", INSIDE["program"], "--", *self.read_command()]

    def stop(self, folder: Path) -> None:
        pass


@dataclass(frozen=True)
class Container(ProgramFolder):
    image: str

    @cached_property
    def engine(self) -> str:
        for name in ("docker", "podman"):
            if shutil.which(name) and not subprocess.run([name, "info"], capture_output=True).returncode:
                return name
        raise UserError("--image needs Docker or Podman, and neither answers on this machine.")

    def describe(self) -> list[str]:
        assert self.engine
        return [*super().describe(), self.image]

    def prepare(self, folder: Path) -> list[str]:
        words = [self.engine, "run", "--rm", "--name", folder.name, "--network", "none", "--cap-drop", "ALL"]
        # Its files must be this user's, to be read and deleted afterwards.
        words += ["--userns=keep-id"] if self.engine == "podman" else [f"--user={os.getuid()}:{os.getgid()}"]
        words += [f"--volume={outside}:{inside}:z" for outside, inside in self.list_mounts(folder)]
        return [
            *words,
            "--env=HOME=/tmp",
            "--workdir",
            INSIDE["program"],
            "--",
            self.image,
            *self.read_command(),
        ]

    def stop(self, folder: Path) -> None:
        subprocess.run([self.engine, "kill", folder.name], capture_output=True)
