"""Writes the same files into archives with GNU tar, Java's jar and Python's zipfile."""

import gzip
import os
import subprocess
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).parent.resolve()
FILES = {
    "drop/.DS_Store": b"\0\0\0\1Bud1", "drop/a.csv": b"id,city\r\n1,Lyon\r\n2,Graz\r\n", "drop/b.jsonl.gz": gzip.compress(b'{"id":3}\n', mtime=0),
    "drop/empty.csv": b"", "drop/später/c.CSV": b"\xef\xbb\xbfid;city\n4;Pune", "__MACOSX/drop/._a.csv": b"\0\5\26\7",
}

with tempfile.TemporaryDirectory() as work:
    os.chdir(work)
    for name, data in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    for name, method in ("drop.zip", zipfile.ZIP_DEFLATED), ("drop-bzip2.zip", zipfile.ZIP_BZIP2), ("drop-zip64", zipfile.ZIP_STORED):
        zipfile.ZIP64_LIMIT = 0 if name == "drop-zip64" else 1 << 31  # type: ignore[misc]
        with zipfile.ZipFile(HERE / name, "w", method) as archive:
            archive.mkdir("drop")
            for member in FILES:
                archive.write(member)
    subprocess.run(["jar", "--create", "--no-manifest", "--file", HERE / "drop-jar.zip", *FILES], check=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
    Path("drop/link.csv").symlink_to("a.csv")
    for name, options in {
        "drop-v7.tar": "--format=v7", "drop.tar.gz": "--format=pax -z", "drop.gz": "-z", "drop.tar.bz2": "-j", "drop.txz": "-J", "drop-ustar": "--format=ustar",
    }.items():
        subprocess.run(["tar", "-c", "-b1", "--sort=name", "--owner=0", "--group=0", *options.split(), "-f", HERE / name, "."], check=True)
