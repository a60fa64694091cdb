"""Prints what a writer reads back, in the way that parquet.Row prints."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

written: dict[str, str] = {}


def save(name: str, table: pa.Table) -> None:
    """Keeps the rows of NAME.VARIANT.parquet in NAME.jsonl. All variants must agree."""
    rows = "".join(show(row) + "\n" for row in table.to_struct_array())
    stem = name.split(".")[0]
    assert written.setdefault(stem, rows) == rows, name
    Path(stem + ".jsonl").write_text(rows, encoding="utf-8")


def show(v: Any) -> str:
    t, types = v.type, pa.types
    if not v.is_valid:
        return "null"
    if types.is_struct(t):
        return members([(name, v[name]) for name in v])
    if types.is_map(t):
        return members(sorted((str(e[0].as_py()), e[1]) for e in v.values))
    if types.is_list(t) or types.is_large_list(t):
        return "[" + ",".join(show(item) for item in v.values) + "]"
    if types.is_decimal(t):
        return format(v.as_py(), "f")
    if types.is_floating(t):
        return number((np.float64 if t == pa.float64() else np.float32)(v.as_py()))
    if types.is_timestamp(t):  # Python's own years end at 9999
        at = str(np.datetime64(v.value, t.unit))
        return quote(trim(at) + ("Z" if t.tz else ""))
    if types.is_time(t):
        nanos = abs(v.value) * {"ms": 10**6, "us": 10**3, "ns": 1}[t.unit]
        s, sign = nanos // 10**9, "-" if v.value < 0 else ""
        return quote(trim(f"{sign}{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}.{nanos % 10**9:09}"))
    return quote(v.as_py())


def members(pairs: list[tuple[str, Any]]) -> str:
    return "{" + ",".join(f"{quote(name)}:{show(v)}" for name, v in pairs) + "}"


def quote(v: object) -> str:
    if isinstance(v, bytes):
        v = v.decode(errors="backslashreplace")
    return json.dumps(v, ensure_ascii=False, default=str)


def trim(time: str) -> str:
    return time.rstrip("0").rstrip(".")


def number(f: Any) -> str:
    if not np.isfinite(f):
        return '"NaN"' if np.isnan(f) else '"+Inf"' if f > 0 else '"-Inf"'
    if f == 0 or 1e-6 <= abs(f) < 1e21:
        return np.format_float_positional(f, trim="-")
    return np.format_float_scientific(f, trim="-", exp_digits=1)
