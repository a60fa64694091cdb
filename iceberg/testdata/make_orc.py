"""Writes data.orc, positions.orc and keys.orc with pyarrow, with the attributes by which Iceberg finds columns."""

import pyarrow as pa
import pyarrow.orc as orc

data = pa.schema([pa.field("a", pa.int32(), metadata={"iceberg.id": "1"}), pa.field("b", pa.string(), metadata={"iceberg.id": "2"})])
orc.write_table(pa.table([list(range(10)), ["even", None] * 5], schema=data), "data.orc", batch_size=4, stripe_size=1)
orc.write_table(pa.table([[6], ["even"]], schema=data), "keys.orc")
orc.write_table(pa.table({"file_path": ["mem://lake/t/a.orc"] * 2, "pos": [0, 5]}), "positions.orc")
