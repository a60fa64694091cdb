"""Writes two Delta tables with delta-rs, with and without a change feed, and what its own feed says of the first.

    python -B changes.py ROOT TRUTH

ROOT is a directory or an s3:// URL. TRUTH is the file for the feed's rows.
"""

import sys
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

sys.path.insert(0, str(Path(__file__).parent / "../../parquet/testdata/writers"))
from truth import show

ROOT, TRUTH = sys.argv[1:]
OPTIONS = {"AWS_ALLOW_HTTP": "true"}


def orders(ids: list[int], cents: int) -> pa.Table:
    return pa.table({"id": ids, "cents": [cents] * len(ids), "region": [["eu", "a b", None][i % 3] for i in ids]})


for name, has_feed in ("plain", "false"), ("feed", "true"):
    url = f"{ROOT}/{name}"
    write_deltalake(url, orders(list(range(30)), 0), partition_by=["region"], configuration={"delta.enableChangeDataFeed": has_feed}, storage_options=OPTIONS)
    table = DeltaTable(url, storage_options=OPTIONS)
    table.update({"id": "9 - id"}, predicate="id in (3, 6)")  # the two swap their keys
    table.update({"region": "'eu'"}, predicate="id = 7")  # which moves to another partition
    table.delete("id % 5 = 0")
    table.merge(orders([9, 60], 2), "t.id = s.id", "s", "t").when_matched_update_all().when_not_matched_insert_all().execute()
    write_deltalake(table, orders([61, 62], 3), mode="append")
    table.optimize.compact()
    table.delete("region = 'a b'")  # whole files, for which there is no change file
    write_deltalake(table, orders([1, 2], 4), mode="overwrite")

feed = pa.table(table.load_cdf(starting_version=0).read_all()).select(["id", "cents", "region", "_change_type", "_commit_version"])
Path(TRUTH).write_text("".join(sorted(show(row) + "\n" for row in feed.to_struct_array())), encoding="utf-8")
