"""Writes one table in every format, and the rows that DuckDB finds in it for each line of conditions.txt.

    python -B make.py

It needs the duckdb command, and an S3 server at AWS_ENDPOINT_URL with the bucket "lake", for pyiceberg to write to.
Here, table.zip holds what DuckDB 1.5.1, pyarrow, fastavro, deltalake and pyiceberg 0.11.1 wrote.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq

HERE = Path(__file__).parent.resolve()
TABLE = """set TimeZone = 'UTC';
create macro pick(i, salt, options) as options[((hash(i * 32 + salt) >> 8) % len(options))::int + 1];
create table t as select i as id, pick(i, 1, [-2, 0, 3, 9, 10, null]) as qty, pick(i, 2, [0.25, 2.5, 10, null])::decimal(9, 2) as price,
  pick(i, 3, ['7', '007', '10', 'C-1', 'C-22', 'a and b', 'it''s', '50%', null]) as code, pick(i, 4, ['Lyon', 'New York', 'Zürich', 'OR', null]) as city,
  pick(i, 5, [true, false, null]) as ok, date '2026-02-27' + nullif(i // 12, 3)::int as day, timestamptz '2026-02-28' + to_hours(i) as seen,
  '192.0.2.' || i as ip, i * 100 as total_cents, case when i % 5 > 0 then {'zip': nullif(i % 7, 0), 'street': 'no. ' || i % 3} end as addr from range(60) r(i);
"""
FLAT = "(select * exclude (addr), addr.zip as \"addr.zip\", addr.street as \"addr.street\" from t)"


def sql(text: str) -> str:
    return subprocess.run(["duckdb", "-noheader", "-list"], input=TABLE + text, capture_output=True, text=True, check=True).stdout


def write_avro_and_delta(table: pa.Table) -> None:
    import deltalake
    import fastavro

    def optional(**types: Any) -> list[dict[str, Any]]:
        return [{"name": name, "type": ["null", kind]} for name, kind in types.items()]

    fields = optional(
        id="long", qty="int", price={"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}, code="string", city="string", ok="boolean",
        day={"type": "int", "logicalType": "date"}, seen={"type": "long", "logicalType": "timestamp-micros"}, ip="string", total_cents="long",
        addr={"type": "record", "name": "addr", "fields": optional(zip="long", street="string")},
    )
    with open("t.avro", "wb") as file:
        fastavro.writer(file, {"type": "record", "name": "t", "fields": fields}, table.to_pylist())
    deltalake.write_deltalake("delta", table, partition_by=["city", "ok"])


def write_iceberg(table: pa.Table) -> None:
    from pyarrow import fs
    from pyiceberg.catalog.sql import SqlCatalog
    from pyiceberg.transforms import TruncateTransform

    # pyiceberg would call a native library that is not installed.
    TruncateTransform.pyarrow_transform = lambda self, source: lambda values: pa.array(map(self.transform(source), values.to_pylist()))
    endpoint = os.environ["AWS_ENDPOINT_URL"]
    catalog = SqlCatalog("lake", uri="sqlite://", warehouse="s3://lake", **{"s3.endpoint": endpoint, "s3.region": "us-east-1"})
    catalog.create_namespace("db")
    only_partitions = {"write.metadata.metrics.column.code": "none"}
    iceberg = catalog.create_table("db.t", table.schema, location="s3://lake/iceberg", properties=only_partitions)
    with iceberg.update_spec() as spec:
        spec.add_field("code", TruncateTransform(2))
        spec.add_identity("ok")
    iceberg.append(table)
    fs.copy_files("lake/iceberg", "iceberg", fs.S3FileSystem(endpoint_override=endpoint, region="us-east-1"), fs.LocalFileSystem())
    Path("iceberg/metadata/version-hint.text").write_text(Path(iceberg.metadata_location).name)


def write_orc_and_archives() -> None:
    orc.write_table(pq.read_table("t.parquet"), "t.orc", batch_size=12, stripe_size=1, compression="zlib")
    with zipfile.ZipFile("t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("t.csv")
    with tarfile.open("t.tgz", "w:gz") as tar:
        tar.add("t.parquet")


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        sql(f"""copy t to 't.parquet'; copy t to 't.jsonl'; copy {FLAT} to 't.csv';
            copy t to 'by-city-day' (format parquet, partition_by (city, day)); copy {FLAT} to 'by-code-ok' (format csv, partition_by (code, ok));""")
        pq.write_table(pq.read_table("t.parquet"), "pages.parquet", row_group_size=12, write_page_index=True)
        write_orc_and_archives()
        for folder in "iceberg/metadata", "iceberg/data":
            Path(folder).mkdir(parents=True)
        # deltalake and pyiceberg may need different versions of Python.
        for python, step in (os.environ["DELTA_PYTHON"], "write_avro_and_delta"), (os.environ["ICEBERG_PYTHON"], "write_iceberg"):
            subprocess.run([python, "-B", HERE / "make.py", step], check=True)
        with zipfile.ZipFile(HERE / "table.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(filter(Path.is_file, Path().rglob("*"))):
                archive.write(path)
    # A line is a condition and, after a tab, its spelling in standard SQL if that differs.
    conditions = [line.split("\t")[-1] for line in (HERE / "conditions.txt").read_text().splitlines()]
    (HERE / "ids.txt").write_text(sql("".join(f"select '[' || coalesce(string_agg(id, ' ' order by id), '') || ']' from t where {c};" for c in conditions)))


if sys.argv[1:]:
    globals()[sys.argv[1]](pq.read_table("t.parquet"))
else:
    main()
