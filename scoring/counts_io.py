"""An entry's counts as one compressed file of plain arrays."""

import io
import json
import zipfile

import numpy as np
from scipy import sparse

from scoring.counts import Counts, Tally

VERSION = 1
ARRAYS = ("data", "indices", "indptr")


def dump_counts(counts: Counts) -> bytes:
    index = [[name, t.keys, t.width, t.matrix.shape[0]] for name, t in counts.tallies.items()]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("index.json", "w") as member:
            member.write(json.dumps({"version": VERSION, "tallies": index}).encode())
        for number, tally in enumerate(counts.tallies.values()):
            for array in ARRAYS:
                with archive.open(f"{number}.{array}.npy", "w") as member:
                    np.save(member, getattr(tally.matrix, array), allow_pickle=False)
    return buffer.getvalue()


def load_counts(data: bytes) -> Counts:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        index = json.loads(archive["index.json"])
        if index["version"] != VERSION:
            raise ValueError(f"These counts have format {index['version']}, not {VERSION}. Score them again.")
        tallies = {}
        for number, (name, keys, width, rows) in enumerate(index["tallies"]):
            arrays = tuple(archive[f"{number}.{array}"] for array in ARRAYS)
            tallies[name] = Tally(
                tuple(keys), width, sparse.csr_array(arrays, shape=(rows, len(keys) * width))
            )
    return Counts(tallies)
