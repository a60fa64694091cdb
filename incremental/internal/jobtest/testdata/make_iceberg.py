"""Writes an Iceberg table that grows, with pyiceberg.

    python -B make_iceberg.py ROOT

ROOT is an s3:// URL at AWS_ENDPOINT_URL. Here, tables.zip holds below iceberg/ what pyiceberg 0.11.1 wrote
to s3://lake/iceberg. The comments have the numbers of the metadata files.
"""

import os
import sys
from typing import Any

import pyarrow as pa
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import _dataframe_to_data_files
from pyiceberg.types import StringType

ROOT = sys.argv[1]
# Without a region, pyiceberg would ask AWS for the bucket's.
catalog = SqlCatalog("lake", uri="sqlite://", warehouse=ROOT, **{"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"})
catalog.create_namespace("db")


def rows(first: int, n: int = 10, **more: Any) -> pa.Table:
    ids = range(first, first + n)
    return pa.table({"id": ids, "half": [i % 2 for i in ids]} | {name: [value] * n for name, value in more.items()})


def overwrite(new: pa.Table, replaces_all: bool, **summary: str) -> None:
    with table.transaction() as tx, tx.update_snapshot(snapshot_properties=summary).overwrite() as update:
        for task in table.scan().plan_files() if replaces_all else []:
            update.delete_data_file(task.file)
        for file in _dataframe_to_data_files(tx.table_metadata, new, table.io):
            update.append_data_file(file)


merges = {"commit.manifest-merge.enabled": "true", "commit.manifest.min-count-to-merge": "2"}
table = catalog.create_table("db.t", rows(0).schema, location=ROOT, properties=merges)  # 0
table.update_spec().add_identity("half").commit()  # 1
table.append(rows(0))  # 2
table.append(rows(10))  # 3
overwrite(rows(0, 20), True, compaction="true")  # 4: pyiceberg cannot call this a "replace"
table.append(rows(20))  # 5
table.update_schema().add_column("note", StringType()).commit()  # 6
overwrite(rows(30, note="x"), False)  # 7
table.append(rows(40, note="y"))  # 8
before = table.current_snapshot()
table.delete("id = 3")  # 9
table.manage_snapshots().rollback_to_snapshot(before.parent_snapshot_id).commit()  # 10
