"""rewrite.py KIND SOURCE DIR: writes the rows of a file into a directory, in a way that DuckDB cannot."""

import gzip
import sys
from pathlib import Path

import deltalake
import fastavro
import polars
import pyarrow.dataset
import pyarrow.orc
import pyarrow.parquet

kind: str = sys.argv[1]
out: Path = Path(sys.argv[3])
if kind == "gzip":
    lines: list[bytes] = Path(sys.argv[2]).read_bytes().splitlines(keepends=True)
    for first in range(0, len(lines), 500):
        (out / f"part-{first:06}.json.gz").write_bytes(gzip.compress(b"".join(lines[first : first + 500]), 6))
    sys.exit()

trips = pyarrow.parquet.read_table(sys.argv[2])
if kind == "zstd":
    pyarrow.parquet.write_table(trips, out / "trips.parquet", compression="zstd")
elif kind == "orc":
    pyarrow.orc.write_table(trips, out / "trips.orc", compression="zstd")
elif kind == "small":
    pyarrow.dataset.write_dataset(trips, out, format="parquet", partitioning=["day"], partitioning_flavor="hive", use_threads=False,
                                  min_rows_per_group=5000, max_rows_per_group=5000, max_rows_per_file=5000, max_partitions=5000)
elif kind == "delta":
    for first in range(0, trips.num_rows, 200_000):
        deltalake.write_deltalake(out, trips.slice(first, 200_000), mode="append", partition_by=["day"])
else:
    micros = {"type": "long", "logicalType": "timestamp-micros"}
    types: dict[str, object] = {
        "id": "long", "vendor": "int", "pickup": micros, "dropoff": micros, "riders": ["null", "int"], "miles": "double", "zone": "string",
        "pay": "string", "tip": "double", "toll": ["null", "double"], "driver": "string", "shared": ["null", "boolean"],
    }
    schema = {"type": "record", "name": "trip", "fields": [{"name": name, "type": t} for name, t in types.items()]}
    rows = polars.DataFrame(trips).with_columns(polars.col("pickup", "dropoff").dt.epoch("us"))
    for n, part in enumerate(rows.iter_slices(-(-len(rows) // 8))):
        with open(out / f"part-{n}.avro", "wb") as file:
            fastavro.writer(file, schema, part.iter_rows(named=True), codec="deflate", sync_interval=64_000)
