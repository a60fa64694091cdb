"""Writes a Delta table that grows, with delta-rs.

    python -B make_delta.py ROOT

Here, tables.zip holds below delta/ what delta-rs 1.5.0 wrote.
"""

import sys
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

ROOT = sys.argv[1]


def append(first: int, **more: Any) -> DeltaTable:
    ids = range(first, first + 10)
    rows = pa.table({"id": ids, "half": [i % 2 for i in ids]} | {name: [value] * 10 for name, value in more.items()})
    write_deltalake(ROOT, rows, mode="append", partition_by=["half"], schema_mode="merge" if more else None)
    return DeltaTable(ROOT)


append(0)  # version 0
append(10).optimize.compact()  # 1 and 2
append(20).create_checkpoint()  # 3
append(30, note="x").optimize.z_order(["id"])  # 4 and 5
append(40, note="y").delete("id = 3")  # 6 and 7
