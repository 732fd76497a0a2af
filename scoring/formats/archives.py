"""Plain files, gzip, zip and tar, as one list of plain files."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from scoring.files import MAX_BYTES, File, check_size
from scoring.findings import input_error

MAX_NESTING = 3
MAX_MEMBERS = 20_000

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
TAR = (b"ustar\0", b"ustar ")
GZIP = b"\x1f\x8b"
OTHER_ARCHIVES = (b"Rar!\x1a", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh91AY", b"\x28\xb5\x2f\xfd")
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    OverflowError,
    zlib.error,
    zipfile.BadZipFile,
    tarfile.TarError,
)
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


def unpack(file: File) -> list[File]:
    """The files inside, named by their paths in the archive, without a README or what Finder adds."""
    members = _collect(file, _Unpacker(file.name).files(file, depth=0))
    return [member for member in members if not is_readme(member)] or members


def unpack_once(file: File) -> list[File]:
    """For another program to read. Only a file that is named as an archive is opened, and none inside it."""
    return _collect(file, _Unpacker(file.name).outer_files(file))


def _collect(file: File, members: Iterator[File]) -> list[File]:
    check_size(file.name, len(file.data))
    try:
        return list(members)
    except DAMAGE as error:
        cause = "is an archive that is damaged, cut short or locked with a password"
        raise input_error(
            file.name, cause, "Pack it again as a plain zip, or send the file itself."
        ) from error


def single(file: File, members: Sequence[File] | None = None) -> File:
    """The one file inside, under the name by which its sender knows it."""
    members = unpack(file) if members is None else members
    if not members:
        raise input_error(file.name, "is an archive with no files in it", "Pack it again.")
    if len(members) > 1:
        cause = f"holds {len(members):,} files, and any of them could be meant"
        raise input_error(
            file.name, cause, "Send one file at a time.", *(member.name for member in members[:3])
        )
    return File(file.name, members[0].data)


def open_single(file: File, members: Sequence[File]) -> File:
    """The file inside an archive of one, and any other as it is."""
    return single(file, members) if len(members) == 1 else file


def base_name(file: File) -> str:
    return PurePosixPath(file.name).name.lower()


def is_workbook(file: File) -> bool:
    """For a file that `unpack` gave, which leaves no other zip as it is."""
    return file.data.startswith(ZIP)


def is_readme(file: File) -> bool:
    return base_name(file).startswith("readme")


class _Unpacker:
    """Holds the limits over all levels of one archive."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.size = 0
        self.members = 0

    def files(self, file: File, depth: int) -> Iterator[File]:
        if file.data.startswith(OTHER_ARCHIVES):
            raise input_error(self.name, "is a kind of archive that is not read here", "Use zip or gzip.")
        is_tar = file.data[257:263] in TAR and b"\0" in file.data[:257]
        if not is_tar and not file.data.startswith((GZIP, *ZIP)):
            yield file
            return
        if depth == MAX_NESTING:
            cause = f"has archives nested more than {MAX_NESTING} deep"
            raise input_error(self.name, cause, "Pack the file once, or send it as it is.")
        if file.data.startswith(ZIP):
            # Counted before the directory is parsed, which is the slow part of a zip of countless files.
            self._count(file.data.count(b"PK\x01\x02"))
            with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
                members = archive.infolist()
            if any(info.filename == "xl/workbook.xml" for info in members):
                for info in members:
                    self._spend_on(info)
                yield file
                return
        unpacker = self._untar if is_tar else self._gunzip if file.data.startswith(GZIP) else self._unzip
        for member in unpacker(file):
            yield from self.files(member, depth + 1)

    def outer_files(self, file: File) -> Iterator[File]:
        name = file.name.lower()
        if name.endswith((".gz", ".tgz")):
            [file] = self._gunzip(file)
        if name.endswith(".zip"):
            self._count(file.data.count(b"PK\x01\x02"))
            yield from self._unzip(file)
        elif name.endswith((".tar", ".tar.gz", ".tgz")):
            yield from self._untar(file)
        else:
            yield file

    def _untar(self, file: File) -> Iterator[File]:
        with tarfile.open(fileobj=io.BytesIO(file.data), mode="r:") as archive:
            for info in archive:
                self._count(1)
                path = PurePosixPath(info.name.encode(errors="replace").decode())
                is_wanted = info.isfile() and not info.issparse() and not any(map(_is_clutter, path.parts))
                if is_wanted and (stream := archive.extractfile(info)):
                    yield File(str(path), stream.read())

    def _count(self, members: int) -> None:
        self.members += members
        if self.members > MAX_MEMBERS:
            raise input_error(
                self.name, f"holds more than {MAX_MEMBERS:,} files", "Pack only what is needed."
            )

    def _gunzip(self, file: File) -> Iterator[File]:
        chunks = []
        with gzip.GzipFile(fileobj=io.BytesIO(file.data)) as stream:
            while chunk := stream.read1(MAX_BYTES // 16):
                self._spend(len(chunk))
                chunks.append(chunk)
        yield File(file.name.removesuffix(".gz"), b"".join(chunks))

    def _unzip(self, file: File) -> Iterator[File]:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise input_error(
                    self.name, "is a workbook or document", "Save it as CSV (UTF-8), and send that."
                )
            for info in archive.infolist():
                path = PurePosixPath(info.filename.replace("\\", "/"))
                if info.filename.endswith(("/", "\\")) or any(map(_is_clutter, path.parts)):
                    continue
                self._spend_on(info)
                with archive.open(info) as stream:
                    yield File(str(path), stream.read(info.file_size + 1))

    def _spend_on(self, info: zipfile.ZipInfo) -> None:
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile puts no bound on what one read of the other methods unpacks.
            raise input_error(self.name, "uses an unusual compression method", "Pack it as a plain zip.")
        self._spend(info.file_size)

    def _spend(self, size: int) -> None:
        self.size += size
        check_size(self.name, self.size)


def _is_clutter(part: str) -> bool:
    return (part.startswith(".") and part != "..") or part.lower() in CLUTTER
