"""Writes inventory.parquet and inventory.orc with pyarrow, in the schema that S3 Inventory documents."""

from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq

schema = pa.schema([
    pa.field("bucket", pa.string(), nullable=False), pa.field("key", pa.string(), nullable=False),
    ("version_id", pa.string()), ("is_latest", pa.bool_()), ("is_delete_marker", pa.bool_()), ("size", pa.int64()),
    ("last_modified_date", pa.timestamp("ms", "UTC")), ("e_tag", pa.string()), ("storage_class", pa.string()),
])
day = datetime(2026, 3, 1, tzinfo=UTC)
rows = [
    ("b", "a b+c%20", "3", True, False, 1, day, "0cc175b9c0f1b6a831c399e269772661", "STANDARD"),
    ("b", "a b+c%20", "2", False, False, 9, day, "0" * 32, "STANDARD"),
    ("b", "deleted", "1", True, True, None, day, None, None),
    ("b", "logs/b", None, True, False, 1, day, "92eb5ffee6ae2fec3ad71c777531578f", "STANDARD"),
]
table = pa.Table.from_pylist([dict(zip(schema.names, row)) for row in rows], schema)
pq.write_table(table, "inventory.parquet")
in_no_zone = schema.set(6, pa.field("last_modified_date", pa.timestamp("ms")))  # ORC's plain TIMESTAMP
orc.write_table(table.cast(in_no_zone), "inventory.orc", compression="zlib")
