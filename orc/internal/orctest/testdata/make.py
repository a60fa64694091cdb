"""Writes the ORC files of the tests, with pyarrow and with Spark. README.md says how to run it."""

import datetime as dt
import decimal
import os
import random
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from typing import Any, Callable

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq

decimal.getcontext().prec = 60
ROWS = 4300
BLOOMED = ["id", "tiny", "outliers", "sparse", "ratio", "word", "text", "blob", "day"]
# What a clock showed. Each lies outside the hours that a change to summer time skips.
TIMES = [
    "0001-01-01T00:00:00", "1500-02-28T23:30:00", "1582-10-15T00:00:00", "1800-07-01T12:00:00.5", "1899-12-31T01:00:00", "1900-01-02T00:00:00",
    "1969-12-30T23:59:58.000001", "1969-12-30T23:59:58.75", "1970-01-02T00:00:00", "2014-12-31T23:59:59.999999", "2026-03-08T01:59:59", "2026-03-08T03:00:00",
    "2026-11-01T01:30:00", "2300-07-01T00:00:00.001", "9999-12-31T23:59:59.999999",
]


def mixed() -> pa.Table:
    """Has every type, and numbers that call for each form of run."""
    rnd = random.Random(1)

    def column(kind: pa.DataType, value: Callable[[int], Any], nulls: float = 0.1) -> pa.Array:
        return pa.array([None if rnd.random() < nulls else value(i) for i in range(ROWS)], kind)

    def maybe(value: Any) -> Any:
        return None if rnd.random() < 0.2 else value

    item = pa.struct([("sku", pa.string()), ("sizes", pa.list_(pa.int16()))])
    address = pa.struct([("zip", pa.int32()), ("geo", pa.struct([("lat", pa.float64()), ("name", pa.string())]))])
    return pa.table({
        "id": column(pa.int64(), lambda i: 3 * i - 900, 0),
        "flag": column(pa.bool_(), lambda i: i % 700 < 400 or rnd.random() < 0.5),
        "tiny": column(pa.int8(), lambda i: -128 if i % 900 < 300 else i % 256 - 128),
        "falling": column(pa.int16(), lambda i: 30000 - i * 13 - i % 5, 0),
        "outliers": column(pa.int64(), lambda i: 2 ** (20 + i % 41) if i % 97 == 0 else rnd.randrange(-9, 6), 0),
        "widths": column(pa.int64(), lambda i: rnd.choice([-1, 1]) * (2 ** (i // 68) - 1), 0),
        "sparse": column(pa.int32(), lambda i: i if i // 1000 == 2 else None, 0),
        "nothing": column(pa.string(), lambda i: None),
        "single": column(pa.float32(), lambda i: i // 100 / 10),
        "ratio": column(pa.float64(), lambda i: float("nan") if i == 1000 else -0.0 if i == 7 else i // 10 / 4, 0),
        "price": column(pa.decimal128(9, 2), lambda i: decimal.Decimal(i // 7 * 10 - 500) / 100),
        "wide": column(pa.decimal128(38, 10), lambda i: decimal.Decimal((-1) ** i * (10 ** (i // 114) - 1)) / 10**10),
        "word": column(pa.string(), lambda i: rnd.choice(["", "Lyon", "Zürich", f"part {i // 1000}"])),
        "text": column(pa.string(), lambda i: f"row {i * 7919 % ROWS}" + "." * (i % 11), 0),
        "blob": column(pa.binary(), lambda i: bytes([i // 200, 255] * (i % 3))),
        "day": column(pa.date32(), lambda i: dt.date(1969, 12, 1) + dt.timedelta(i // 20)),
        "at": column(pa.timestamp("us"), lambda i: dt.datetime(2026, 4, 1) + dt.timedelta(minutes=i, microseconds=10 ** (i % 6))),
        "items": column(pa.list_(item), lambda i: [maybe({"sku": maybe(f"s{n}"), "sizes": maybe([n] * n)}) for n in range(i % 4)]),
        "labels": column(pa.map_(pa.string(), pa.int32()), lambda i: [(f"k{n}", maybe(n)) for n in range(i % 3)]),
        "addr": column(address, lambda i: {"zip": maybe(i // 50), "geo": maybe({"lat": maybe(i // 500 / 2), "name": maybe("ab"[i % 2])})}),
    })


def with_id(name: str, kind: pa.DataType, number: int, **attributes: str) -> pa.Field:
    return pa.field(name, kind, metadata={"iceberg.id": str(number), **{f"iceberg.{key}-type": value for key, value in attributes.items()}})


def write_with_pyarrow() -> None:
    table = mixed()
    pq.write_table(table, "mixed.parquet", compression="zstd")
    blooms = [table.schema.get_field_index(name) + 1 for name in BLOOMED]
    small = {"stripe_size": 1 << 16, "batch_size": 500, "row_index_stride": 250}
    orc.write_table(table, "mixed.arrow-zstd.orc", compression="zstd", bloom_filter_columns=blooms, **small)
    orc.write_table(table, "mixed.arrow-0.11.orc", compression="zlib", file_version="0.11", dictionary_key_size_threshold=0.5, **small)

    for name, version in ("small.orc", "0.12"), ("small-0.11.orc", "0.11"):  # for the fuzzer to begin with
        orc.write_table(table.slice(0, 12), name, file_version=version, dictionary_key_size_threshold=0.5)
    orc.write_table(pa.table({"id": range(0, 100, 2)}), "blooms.orc", row_index_stride=1000, bloom_filter_columns=[1])

    times = [dt.datetime.fromisoformat(text) for text in TIMES[2:]]
    orc.write_table(pa.table({"local": pa.array(times, pa.timestamp("us")), "instant": pa.array(times, pa.timestamp("us", "UTC"))}), "times.arrow.orc")
    branches = [pa.array([7, None, -1], pa.int32()), pa.array(["a"]), pa.array([[1.5]])]
    union = pa.UnionArray.from_dense(pa.array([0, 1, 0, 2, 0], pa.int8()), pa.array([0, 0, 1, 0, 2], pa.int32()), branches)
    orc.write_table(pa.table({"id": range(5), "either": union}), "union.orc")
    orc.write_table(pa.table({"text": ["x" * (i % 2 * 200_000) for i in range(600)], "list": [[0] * 20_000] * 600}), "long.orc", compression="zstd")
    words = pa.table({"word": [f"{i:0600}" for i in range(60_000)] * 2})
    orc.write_table(words, "dictionary.orc", compression="zstd", compression_strategy="compression", dictionary_key_size_threshold=1)
    orc.write_table(pa.table({"a": [{"b": {"c": 1}}, {"b": None}]}), "inner-null.orc")
    orc.write_table(pa.table({"id": pa.array([], pa.int64())}), "no-rows.orc")

    schema = pa.schema([with_id("id", pa.int64(), 1), with_id("key", pa.binary(), 2, binary="UUID"), with_id("clock", pa.int64(), 3, long="TIME")])
    orc.write_table(pa.table([[1], [uuid.UUID(int=255).bytes], [3_600_000_001]], schema=schema), "iceberg.orc")


def write_with_spark(zone: str) -> None:
    from py4j.java_gateway import get_field, set_field
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").config("spark.driver.extraJavaOptions", f"-Duser.timezone={zone}").getOrCreate()

    def save(frame: Any, name: str, **options: Any) -> None:
        with tempfile.TemporaryDirectory() as work:
            frame.coalesce(1).write.mode("overwrite").options(**{key.replace("_", "."): value for key, value in options.items()}).orc(work)
            shutil.copy(next(Path(work).glob("*.orc")), name)

    texts = spark.createDataFrame([(text,) for text in TIMES], "text string")
    save(texts.selectExpr("text", "timestamp(text) as local", "date(left(text, 10)) as day"), f"times.spark-{zone.replace('/', '-').replace(':', '')}.orc", compression="none")
    if zone != "America/Los_Angeles":
        return
    frame = spark.read.parquet("mixed.parquet")
    small = {"orc_row_index_stride": 1000, "orc_stripe_row_count": 3000, "orc_compress_size": 1000, "orc_buffer_size_enforce": "true"}
    in_zone = frame.withColumn("at", frame["at"].cast("timestamp"))
    save(in_zone, "mixed.spark-zlib.orc", compression="zlib", orc_bloom_filter_columns=",".join(BLOOMED), orc_bloom_filter_fpp=0.1, **small)
    save(frame, "mixed.spark-snappy.orc", compression="snappy", orc_encoding_strategy="COMPRESSION")
    save(in_zone, "mixed.spark-0.11.orc", compression="lz4", orc_write_format="0.11", **small)
    save(in_zone, "mixed.spark-none.orc", compression="none", **small)
    save(spark.range(3), "lzo.orc", compression="lzo")
    save(spark.sql("select 'Alice and Bob, and so on' as name"), "like-text.orc", compression="none", orc_row_index_stride=0, orc_create_index="false")

    # Spark has no way to write these two, so they are written by its copy of ORC's own library.
    java = spark._jvm.org.apache
    for name, kind, values in ("value.orc", "bigint", [5, -6]), ("blank.orc", "struct<>", []):
        schema, configuration = java.orc.TypeDescription.fromString(kind), java.hadoop.conf.Configuration()
        options = java.orc.OrcFile.writerOptions(configuration).setSchema(schema).overwrite(True).fileSystem(java.hadoop.fs.FileSystem.getLocal(configuration).getRaw())
        writer = java.orc.OrcFile.createWriter(java.hadoop.fs.Path(name), options)
        for value in values:
            batch = schema.createRowBatch()
            get_field(get_field(batch, "cols")[0], "vector")[0] = value
            set_field(batch, "size", 1)
            writer.addRowBatch(batch)
        writer.close()


if sys.argv[1:]:
    write_with_spark(sys.argv[1])
else:
    write_with_pyarrow()
    for zone in "America/Los_Angeles", "Asia/Kolkata", "GMT-03:30", "JST", "UTC":  # a JVM has one zone
        subprocess.run([sys.executable, "-B", __file__, zone], check=True, env=os.environ | {"TZ": "UTC"})
