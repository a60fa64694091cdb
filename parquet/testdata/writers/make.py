"""Writes the files here. Run it in this directory; README.md names the versions."""

import base64
import shutil
import tempfile
from pathlib import Path
from typing import Any

import duckdb
import fastparquet
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe
from pyspark.sql import DataFrame, SparkSession

import tables
from truth import save

FLAT, NESTED, DECIMALS, TYPES, INDEXED = tables.flat(), tables.nested(), tables.decimals(), tables.types(), tables.indexed()
NULLS = pa.table({"id": [1, 2, 3]} | {t: pa.nulls(3, t) for t in ["bool", "int32", "int64", "double", "string"]})
BLOOMS = ["id", "scattered", "word", "price", "amount", "day", "addr.city"]


def with_arrow() -> None:
    def write(name: str, table: pa.Table, **options: Any) -> None:
        pq.write_table(table, name + ".parquet", store_schema=False, **options)
        save(name, pq.read_table(name + ".parquet"))

    def encoded(**columns: str) -> dict[str, Any]:
        by_column = {name: encoding for encoding, names in columns.items() for name in names.split()}
        return {"use_dictionary": False, "column_encoding": by_column}

    small = {"row_group_size": 190, "max_rows_per_page": 40, "write_statistics": False}
    few = pa.table({"id": [1, 2, 3], "price": [10, None, 30], "n": [7, 8, 7], "word": ["a", "b", "a"], "yes": [True, False, True]})
    for name in "plain", "dictionary":
        write("checksums." + name, few, **small, use_dictionary=name == "dictionary", write_page_checksum=True)
    for v in "12":
        pages = small | {"data_page_version": v + ".0"}
        variants: dict[str, dict[str, Any]] = {
            "plain": encoded(PLAIN=" ".join(FLAT.column_names)) | {"compression": "none"},
            "dictionary": {"write_page_checksum": True},
            "fallback": {"dictionary_pagesize_limit": 64, "write_batch_size": 10, "compression": "brotli"},
            "delta": encoded(RLE="yes", DELTA_BINARY_PACKED="id i32 i64", DELTA_BYTE_ARRAY="text fixed")
            | {"max_rows_per_page": 150, "compression": "lz4"},  # more than a block of deltas
            "split": encoded(BYTE_STREAM_SPLIT="id i32 i64 f32 f64 fixed", DELTA_LENGTH_BYTE_ARRAY="text") | {"compression": "zstd"},
        }
        for name, options in variants.items():
            write(f"flat.arrow-{name}-v{v}", FLAT, **pages | options)
        write(f"nested.arrow-v{v}", NESTED, **pages | {"row_group_size": 40, "max_rows_per_page": 15})
    write("nulls.arrow-v2", NULLS, data_page_version="2.0")
    write("nulls.arrow-plain-v2", NULLS, data_page_version="2.0", use_dictionary=False)
    write("null-type", pa.table({"id": [1], "name": [None]}))
    write("decimals.arrow-fixed", DECIMALS)
    write("decimals.arrow-integers", DECIMALS, store_decimal_as_integer=True)
    write("types.arrow", TYPES)
    write("uuid.arrow", pa.table({"id": pa.array([bytes(range(0, 256, 17)), b"\xff" * 16, None], pa.uuid())}))
    units = ["time32[ms]", "time64[us]", "time64[ns]"]
    write("negative-times", pa.table({t[7:9]: pa.array([-5_400_000, -1, 0, 86_399_999, None], t) for t in units}))
    for name in "page-of-no-values", "lz4-default":
        save(name, pq.read_table(name + ".parquet"))
    pq.write_table(
        INDEXED, "indexed-arrow.parquet", store_schema=False, compression="zstd", row_group_size=500, max_rows_per_page=100,
        use_dictionary=["day", "addr.city", "tags.list.element"], write_page_index=True,
        bloom_filter_options={name: {"ndv": 500 if name in BLOOMS[:3] else 125} for name in [*BLOOMS, "big"]},
    )


class OpenKeys(pe.KmsClient):  # type: ignore[misc]
    def wrap_key(self, key: bytes, _master: str) -> bytes:
        return base64.b64encode(key)


def encrypted() -> None:
    for name, plain in ("encrypted-footer", False), ("encrypted-columns", True):
        config = pe.EncryptionConfiguration("f", column_keys={"c": ["secret"]}, plaintext_footer=plain, double_wrapping=False)
        keys = pe.CryptoFactory(lambda _: OpenKeys()).file_encryption_properties(pe.KmsConnectionConfig(), config)
        pq.write_table(pa.table({"id": [1, 2], "secret": ["a", "b"]}), name + ".parquet", encryption_properties=keys)


def with_duckdb() -> None:
    db = duckdb.connect(config={"threads": 1})
    for name, table in ("flat", FLAT), ("nested", NESTED), ("decimals", DECIMALS), ("nulls", NULLS):
        db.register(name, table)
    v2 = "parquet_version v2"
    deltas, low = v2 + ", dictionary_size_limit 0", -(2**63)
    for name, query, options in [
        ("flat.duckdb-v1", "from flat", "parquet_version v1"),
        ("flat.duckdb-v2", "from flat", deltas),
        ("nested.duckdb", "from nested", v2),
        ("decimals.duckdb", "from decimals", v2),
        ("nulls.duckdb", "from nulls", v2),
        ("uuid.duckdb", "select unnest(['00112233445566778899aabbccddeeff', repeat('f', 32), null])::uuid id", v2),
        ("deltas-int32", "select unnest([2000000000, -2000000000, 1900000000, -1900000000, 5])::int id", deltas),
        ("deltas-uint32", "select unnest([4294967295, 4294967294, 0, 4294967293, 2147483648])::uinteger id", deltas),
        ("deltas-64", f"select unnest({[low, ~low, 0, low, -1, ~low]})::bigint i, (i::hugeint + {-low})::ubigint u", deltas),
        ("deltas-many", "select (hash(range) >> 32)::uinteger u, (u::bigint - 2147483648)::int i from range(300)", deltas),
    ]:
        db.sql(f"copy ({query}) to '{name}.parquet' ({options})")
        save(name, db.sql(f"from '{name}.parquet'").to_arrow_table())
    # It writes no page index, and bloom filters only beside dictionaries.
    db.sql("""copy (from 'indexed-arrow.parquet') to 'indexed-duckdb.parquet'
        (compression zstd, row_group_size 500, dictionary_size_limit 500, bloom_filter_false_positive_ratio 0.05)""")


def with_polars() -> None:
    for name, table in {
        "flat.polars": FLAT, "decimals.polars": DECIMALS, "types.polars": TYPES, "lists.polars": NESTED.drop_columns(["lists", "maps"])[:25],
    }.items():
        pl.DataFrame(table).write_parquet(name + ".parquet", row_group_size=190, data_page_size=256)
        save(name, pl.read_parquet(name + ".parquet").to_arrow())
    pl.DataFrame(INDEXED).write_parquet("indexed-polars.parquet", row_group_size=1000, data_page_size=1024)


def with_fastparquet() -> None:
    times = pd.to_datetime(["2026-03-01 12:00:00.123456789", None, "1969-12-31 23:59:59.5"]).as_unit("ns")
    fastparquet.write("int96-padded.parquet", pd.DataFrame({"ts": times}), times="int96")
    read = fastparquet.ParquetFile("int96-padded.parquet").to_pandas()
    save("int96-padded", pa.table({"ts": read.ts.dt.tz_localize("UTC")}))


def with_spark() -> None:
    # With so small a buffer, Hadoop's LZ4 cuts small pages into chunks as it does large ones.
    config: dict[str, Any] = {"spark.ui.enabled": "false", "spark.hadoop.io.compression.codec.lz4.buffersize": 512}
    spark = SparkSession.builder.master("local[1]").config(map=config).getOrCreate()

    def write(name: str, rows: DataFrame, options: dict[str, Any] | None = None, truth: bool = True, **settings: str) -> None:
        for key, value in settings.items():
            spark.conf.set("spark.sql.parquet." + key, value)
        with tempfile.TemporaryDirectory() as out:
            rows.coalesce(1).write.options(**options or {}).parquet(out, mode="overwrite")
            shutil.copy(next(Path(out).glob("*.parquet")), name + ".parquet")
        for key in settings:
            spark.conf.unset("spark.sql.parquet." + key)
        if truth:
            save(name, spark.read.parquet(name + ".parquet").toArrow())

    def sized(group: int, page: int) -> dict[str, Any]:
        return {"parquet.block.row.count.limit": group, "parquet.page.row.count.limit": page, "parquet.page.size.row.check.min": 1}

    spark.conf.set("spark.sql.session.timeZone", "UTC")
    flat, nested, decimals = (spark.createDataFrame(t) for t in (FLAT, NESTED, DECIMALS))
    v2 = {"parquet.writer.version": "v2"}
    plain = {"parquet.enable.dictionary": "false"}
    for codec in "none", "snappy", "gzip", "zstd", "lz4", "lz4_raw":
        write(f"flat.spark-{codec}", flat, {"compression": codec})
    write("flat.spark-v2", flat, v2 | plain | sized(190, 80) | {"compression": "lz4"})
    write("nested.spark-v2", nested, v2 | sized(60, 25))
    write("nested.spark-legacy", nested, sized(60, 25), writeLegacyFormat="true")
    write("decimals.spark-v2", decimals, v2 | plain)
    write("decimals.spark-legacy", decimals, writeLegacyFormat="true")
    write("nulls.spark-v2", spark.createDataFrame(NULLS), v2)

    # Nanoseconds since 1970 overflow in 2262, and Spark's own sum before the last of these.
    future = "'2026-03-01 12:00:00.123456', '2262-04-12', '9999-12-31 23:59:59.999999', '+290000-12-30 23:00:00', null"
    write("int96-future", spark.sql(f"select timestamp(col) ts from explode(array({future}))"))

    ancient = """select date(t) d, timestamp(t) ts from values ('0001-01-01 00:00:00'), ('1000-01-01 01:02:03.456'),
        ('1500-02-28 23:59:59.999'), ('1500-03-01 00:00:00'), ('1582-10-04 23:59:59.999'), ('1582-10-15 00:00:00'),
        ('1899-12-31 12:00:00'), ('1900-01-01 00:00:00'), ('2026-03-01 12:00:00.123'), (null) v(t)"""
    legacy: dict[str, Any] = {"datetimeRebaseModeInWrite": "LEGACY", "int96RebaseModeInWrite": "LEGACY"}
    for name, stored in ("micros", "TIMESTAMP_MICROS"), ("millis", "TIMESTAMP_MILLIS"), ("int96", "INT96"):
        write(f"spark-legacy.{name}", spark.sql(ancient), outputTimestampType=stored, **legacy)
    spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
    write("spark-legacy-zone", spark.sql(ancient), truth=False, **legacy)

    blooms: dict[str, float] = {f"parquet.bloom.filter.expected.ndv#{name}": 500 if name in BLOOMS[:3] else 125 for name in BLOOMS}
    blooms |= {f"parquet.bloom.filter.fpp#{name}": 0.05 for name in BLOOMS}
    options = sized(500, 100) | blooms | v2 | {"compression": "zstd", "parquet.statistics.truncate.length": 64}
    options |= {f"parquet.enable.dictionary#{name}": "false" for name in ("price", "amount")}  # or it drops their filters
    write("indexed-spark", spark.createDataFrame(INDEXED.drop_columns("big")), options, False, outputTimestampType="TIMESTAMP_MICROS")

    # Only the library under Spark writes a key with no value.
    java: Any = spark._jvm
    parquet, path = java.org.apache.parquet, Path("key-without-value.parquet")
    schema = parquet.schema.MessageTypeParser.parseMessageType("message m { required int32 id; }")
    path.unlink(missing_ok=True)
    file = parquet.io.LocalOutputFile(java.java.io.File(str(path)).toPath())
    writer = parquet.hadoop.example.ExampleParquetWriter.builder(file).withType(schema).withExtraMetaData({"flag": None}).build()
    writer.write(parquet.example.data.simple.SimpleGroup(schema).append("id", 7))
    writer.close()
    save(path.stem, pq.read_table(path))  # Spark itself fails on it


for step in with_arrow, encrypted, with_duckdb, with_polars, with_fastparquet, with_spark:
    step()
