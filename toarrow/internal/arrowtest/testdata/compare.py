"""Holds IPC streams against pyarrow's own reading of files. Its arguments are any number of: HOW STREAM FILE.

HOW is "exactly" if the types must be the same too, or "values".
"""

import sys

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq

cases = list(zip(*[iter(sys.argv[1:])] * 3))
for how, stream, path in cases:
    got = pa.ipc.open_stream(stream).read_all()
    got.validate(full=True)
    want = orc.read_table(path) if path.endswith(".orc") else pq.read_table(path)
    if how == "values" and "id" in want.column_names:
        got = got.select(want.column_names).sort_by("id")
    assert got.column_names == want.column_names, path
    for name in want.column_names:
        ours, theirs = got[name], want[name]
        assert how == "values" or ours.type == theirs.type, (path, name, ours.type, theirs.type)
        ours = ours.cast(theirs.type)
        assert ours.equals(theirs) or repr(ours.to_pylist()) == repr(theirs.to_pylist()), (path, name)  # NaN equals nothing
print(len(cases), "equal")
