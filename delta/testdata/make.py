"""Writes Delta tables with delta-rs, and the rows that it reads back from each version.

    python -B make.py ROOT TRUTH

ROOT is a directory or an s3:// URL. TRUTH gets TABLE.VERSION.jsonl. Here, tables.zip holds what delta-rs 1.5.0 wrote below ROOT.
"""

import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake

sys.path.insert(0, str(Path(__file__).parent / "../../parquet/testdata/writers"))
from truth import show

ROOT, TRUTH = sys.argv[1:]
OPTIONS = {"AWS_ALLOW_HTTP": "true"}


def write(name: str, rows: pa.Table, **options: Any) -> DeltaTable:
    write_deltalake(f"{ROOT}/{name}", rows, mode="append", storage_options=OPTIONS, **options)
    return DeltaTable(f"{ROOT}/{name}", storage_options=OPTIONS)


def save(name: str) -> None:
    for version in range(DeltaTable(f"{ROOT}/{name}", storage_options=OPTIONS).version() + 1):
        table = DeltaTable(f"{ROOT}/{name}", version=version, storage_options=OPTIONS)
        rows = pa.table(QueryBuilder().register("t", table).execute("select * from t").read_all())
        rows = rows.select([field.name for field in table.schema().fields])
        Path(TRUTH, f"{name}.{version}.jsonl").write_text("".join(sorted(show(row) + "\n" for row in rows.to_struct_array())), encoding="utf-8")


def orders(first: int, n: int) -> pa.Table:
    ids = range(first, first + n)
    return pa.table({
        "id": ids, "cents": pa.array([i * 37 % 1000 for i in ids], pa.int32()), "day": [date(2026, 3, 1 + first // 20)] * n,
        "region": [["eu", "a b/c=d%", None][i % 3] for i in ids],
    })


write("orders", orders(0, 20), partition_by=["day", "region"])
write("orders", orders(20, 20)).delete("id in (3, 21)")
DeltaTable(f"{ROOT}/orders", storage_options=OPTIONS).create_checkpoint()
table = write("orders", orders(40, 2).append_column("coupon", [["x", None]]), schema_mode="merge")
table.update(predicate="id = 6", updates={"cents": "-1"})
save("orders")

at = datetime(2026, 3, 1, 12, 30, 0, 123456)
scalars = {
    "ok": [True, False, None], "tiny": pa.array([-128, 127, None], pa.int8()), "long": [-(2**63), 2**63 - 1, None],
    "ratio": pa.array([0.1, -2.5, None], pa.float32()), "score": [0.1, 1e30, None],
    "price": pa.array([Decimal("1234567890123456789.123"), Decimal("0.001"), None], pa.decimal128(22, 3)),
    "word": ["é" * 70, "a+b ", None], "raw": [b"ab", b"\x01\x02", None], "day": [date(1969, 12, 31), date(2026, 3, 1), None],
    "at": [at.replace(tzinfo=UTC), datetime(1960, 1, 1, tzinfo=UTC), None], "wall": [at, datetime(1960, 1, 1), None],
}
nested = {
    "tags": [["a", None], [], None], "place": [{"city": "Oslo", "geo": {"lat": 59.9}}, {"city": None, "geo": None}, None],
    "counts": pa.array([[(1, "one")], [], None], pa.map_(pa.int32(), pa.string())),
}
for i in range(3):
    table = write("types", pa.table({"id": [1, 2, 3]} | scalars | nested).take([i]))
table.create_checkpoint()
save("types")

keys = {name: values for name, values in scalars.items() if name not in ("word", "score", "raw")}
write("partitions", pa.table({"id": [1, 2, 3]} | keys), partition_by=list(keys))
save("partitions")
