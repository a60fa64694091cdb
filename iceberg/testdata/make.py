"""Writes Iceberg tables with pyiceberg, and the rows that it reads back from each snapshot.

    python -B make.py ROOT TRUTH

ROOT is an s3:// URL at AWS_ENDPOINT_URL. TRUTH gets TABLE.path with the URL of the current metadata file, TABLE.jsonl, and
TABLE.SNAPSHOT.jsonl. Here, tables.zip holds what pyiceberg 0.11.1 wrote below s3://lake/iceberg.
"""

import os
import sys
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table
from pyiceberg.transforms import BucketTransform, DayTransform, TruncateTransform
from pyiceberg.types import DecimalType, DoubleType, LongType, StringType

sys.path.insert(0, str(Path(__file__).parent / "../../parquet/testdata/writers"))
from truth import show

ROOT, TRUTH = sys.argv[1:]
# Without a region, pyiceberg would ask AWS for the bucket's.
S3 = {"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
catalog = SqlCatalog("lake", uri="sqlite://", warehouse=ROOT, **S3)
catalog.create_namespace("db")


def in_python(transform: Any, source: Any) -> Any:
    """Applies pyiceberg's own transform, where it would call a native library that is not installed."""
    plain = lambda values: values.cast(pa.int64()) if pa.types.is_timestamp(values.type) else values
    return lambda values: pa.array([transform.transform(source)(v) for v in plain(values).to_pylist()])


for kind in (BucketTransform, DayTransform, TruncateTransform):
    kind.pyarrow_transform = in_python


def create(name: str, rows: pa.Table, **properties: str) -> Table:
    kept = {"write.metadata.delete-after-commit.enabled": "true", "write.metadata.previous-versions-max": "1"}
    return catalog.create_table(f"db.{name}", rows.schema, location=f"{ROOT}/{name}", properties=kept | properties)


def save(name: str, table: Table) -> None:
    Path(TRUTH, name + ".path").write_text(table.metadata_location)
    for file, snapshot in [(name, None)] + [(f"{name}.{s.snapshot_id}", s.snapshot_id) for s in table.snapshots()]:
        rows = table.scan(snapshot_id=snapshot).to_arrow().to_struct_array()
        Path(TRUTH, file + ".jsonl").write_text("".join(sorted(show(row) + "\n" for row in rows)), encoding="utf-8")


def append(table: Table, rows: list[dict[str, Any]]) -> None:
    table.append(pa.Table.from_pylist(rows, table.schema().as_arrow()))


def order(i: int) -> dict[str, Any]:
    return {
        "id": i, "at": datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=2 * i), "region": ["eu", "us-east", None][i % 3],
        "ratio": i / 10, "price": Decimal(i * 37) / 100, "note": f"n{i}", "place": {"city": "Oslo"} if i % 2 else None,
    }


first = pa.Table.from_pylist([order(i) for i in range(10)], pa.schema({
    "id": pa.int32(), "at": pa.timestamp("us", "UTC"), "region": pa.string(), "ratio": pa.float32(), "price": pa.decimal128(9, 2),
    "note": pa.string(), "place": pa.struct({"city": pa.string()}),
}))
table = create("orders", first)
table.append(first)
table.update_spec().add_field("at", DayTransform()).add_field("region", TruncateTransform(2)).commit()
append(table, [order(i) for i in range(10, 16)])
table.delete("id = 11")
with table.update_schema() as schema:
    schema.rename_column("note", "old_note").rename_column("place.city", "town").add_column(("place", "zip"), StringType())
    schema.update_column("id", LongType()).update_column("ratio", DoubleType()).update_column("price", DecimalType(20, 2))
table.update_schema().add_column("note", StringType()).commit()
table.update_spec().remove_field("at_day").remove_field("region_trunc_2").add_field("id", BucketTransform(4)).commit()
append(table, [order(i) | {"id": 2**40 + i} for i in range(16, 24)])
save("orders", table)

at = datetime(2026, 3, 1, 12, 30, 0, 123456)
scalars = {
    "ok": [True, False, None], "long": [-(2**63), 2**63 - 1, None], "ratio": pa.array([0.1, -2.5, None], pa.float32()),
    "price": pa.array([Decimal("1234567890123456789.123"), Decimal("-0.001"), None], pa.decimal128(22, 3)),
    "word": ["é" * 70, "a+b ", None], "raw": [b"ab", b"\xff\x02", None], "code": pa.array([b"DE", b"\xff\xfe", None], pa.binary(2)),
    "day": [date(1969, 12, 31), date(2026, 3, 1), None], "clock": [time(1, 2, 3, 4), time(23), None],
    "at": [at.replace(tzinfo=UTC), datetime(1960, 1, 1, tzinfo=UTC), None], "wall": [at, datetime(1960, 1, 1), None],
}
others = {
    "key": pa.array([uuid.UUID(int=2**127 + 5).bytes, uuid.UUID(int=7).bytes, None], pa.uuid()),
    "tags": [["a", None], [], None], "counts": pa.array([[(1, "one")], [], None], pa.map_(pa.int32(), pa.string())),
}
rows = pa.table({"id": [1, 2, 3]} | scalars | others)
table = create("types", rows, **{"format-version": "1"})
for row in rows.to_batches(max_chunksize=1):
    table.append(pa.table(row))
save("types", table)

rows = pa.table({"id": [1, 2, 3]} | {name: values for name, values in scalars.items() if name not in ("word", "ratio")})
table = create("partitions", rows)
with table.update_spec() as spec:
    for name in rows.column_names[1:]:
        spec.add_identity(name)
table.append(rows)
save("partitions", table)

rows = pa.table({"id": [1, 2], "place": [{"city": "Oslo"}, None], "tags": [[{"k": "a"}], []]})
table = create("imported", rows)
with table.io.new_output(f"{ROOT}/imported/plain.parquet").create() as file:
    pq.write_table(rows, file)
table.add_files([f"{ROOT}/imported/plain.parquet"])
table.update_schema().rename_column("id", "key").rename_column("place.city", "town").commit()
save("imported", table)
