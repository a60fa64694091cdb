"""The rows that the writers are given. They are the same on every run."""

from decimal import Decimal
from math import inf, nan
from random import Random
from typing import Any

import pyarrow as pa


def required(t: pa.DataType, name: str = "element") -> pa.Field:
    return pa.field(name, t, nullable=False)


def flat() -> pa.Table:
    """One column of each physical type, with lone nulls and a run longer than a page."""
    r, rows = Random(1), range(300)

    def column(t: pa.DataType, values: list[Any]) -> pa.Array:
        return pa.array([None if r.random() < 0.1 or 190 <= i < 270 else v for i, v in enumerate(values)], t)

    def integers(bits: int) -> list[int]:
        return [r.getrandbits(bits) - 2 ** (bits - 1) if 40 <= i < 60 else i // 9 * 7 - 50 for i in rows]

    return pa.table({
        "yes": column(pa.bool_(), [i > 100 or r.random() < 0.5 for i in rows]),
        "i32": column(pa.int32(), integers(32)),
        "i64": column(pa.int64(), integers(64)),
        "f32": column(pa.float32(), [r.randrange(-50, 50) / 10 for _ in rows]),
        "f64": column(pa.float64(), [r.randrange(-50, 50) / 10 for _ in rows]),
        "text": column(pa.string(), [r.choice(["", "é", f"key{i // 3}", f"key{i}/x"]) for i in rows]),
        "fixed": column(pa.binary(3), [b"%03d" % (i // 2) for i in rows]),
    }).add_column(0, required(pa.int32(), "id"), pa.array(rows, pa.int32()))


def nested() -> pa.Table:
    """Nulls and empties at every level. Old layouts differ for required elements."""
    r, n, text = Random(2), pa.int32(), pa.string()

    def make(f: pa.Field) -> Any:
        t = f.type
        if f.nullable and r.random() < 0.2:
            return None
        if pa.types.is_struct(t):
            return {child.name: make(child) for child in t}
        if pa.types.is_map(t):
            return [(str(k) if t.key_type == text else k, make(t.item_field)) for k in range(r.randrange(3))]
        if pa.types.is_list(t):
            return [make(t.value_field) for _ in range(r.randrange(4))]
        return r.choice(["", "a", "bc"]) if t == text else r.randrange(100)

    schema = pa.schema({
        "orders": pa.list_(pa.struct({"id": n, "items": pa.list_(text)})),
        "cube": pa.list_(pa.list_(pa.list_(n))),
        "outer": pa.struct({"inner": pa.struct({"a": n, "b": text}), "c": n}),
        "ints": pa.list_(required(n)),
        "grid": pa.list_(required(pa.list_(required(n)))),
        "singles": pa.list_(required(pa.struct([required(n, "x")]))),
        "boxes": pa.list_(required(pa.struct([required(pa.list_(required(n)), "x")]))),
        "lists": pa.map_(text, pa.list_(n)),
        "maps": pa.map_(n, pa.map_(text, pa.struct({"x": n}))),
    })
    return pa.Table.from_pylist([{f.name: make(f) for f in schema} for _ in range(60)], schema)


def decimals() -> pa.Table:
    def column(digits: int, scale: int) -> pa.Array:
        unscaled = [1 - 10**digits, -129, -1, 0, 128, 10**digits - 1]
        return pa.array([Decimal(f"{n}e-{scale}") for n in unscaled] + [None], pa.decimal128(digits, scale))

    return pa.table({f"d{p}": column(p, s) for p, s in [(4, 0), (9, 2), (18, 18), (20, 2), (38, 10)]})


def types() -> pa.Table:
    floats = [-0.0, 2**-24, 65504.0, inf, -inf, nan]
    times = [-86_400_001, -1, 0, 1, 1500, 1_772_366_400_123]
    columns: dict[str, tuple[pa.DataType, list[Any]]] = {f"f{n}": (pa.type_for_alias(f"float{n}"), floats) for n in (16, 32, 64)}
    columns["bytes"] = pa.binary(), [b"", b"a", b"\xffa", "é".encode(), b'"', b"\n"]
    for bits in 8, 16, 32, 64:
        half = 2 ** (bits - 1)
        columns[f"i{bits}"] = pa.type_for_alias(f"int{bits}"), [-half, -1, 0, 1, 2, half - 1]
        columns[f"u{bits}"] = pa.type_for_alias(f"uint{bits}"), [0, 1, 2, half - 1, half, 2 * half - 1]
    columns["day"] = pa.date32(), [-719_162, -141_428, -1, 0, 20_513, 2_932_896]
    for unit in "ms", "us", "ns":
        columns[f"local_{unit}"] = pa.timestamp(unit), times
        columns[f"utc_{unit}"] = pa.timestamp(unit, "UTC"), times
    return pa.table({name: pa.array([*values, None], t) for name, (t, values) in columns.items()})


def indexed() -> pa.Table:
    """For four row groups of 500 rows, in pages of 100."""
    r, rows = Random(3), range(2000)

    def word(i: int) -> str:  # long at the ends of pages, where statistics are taken
        start = ["a", "m", "é", "語"][(i + 250) // 600] + f"{i:04}"
        return start + ("z" * 5000 if i == 999 else "語" * 100 if i % 100 in (0, 99) and i % 400 < 200 else "")

    def price(i: int) -> float | None:  # only the second row group has NaN, and one page of nothing else
        if 500 <= i < 1000 and (i % 50 == 0 or 700 <= i < 800):
            return nan
        if i // 100 in (10, 15):  # apart, since DuckDB's dictionary takes one zero for the other
            return -0.0 if i < 1500 else 0.0
        return None if i % 17 == 0 else (i // 10 - 20) / 4

    def addr(i: int) -> dict[str, Any] | None:
        city = None if i % 7 == 0 else ["Austin", "Lyon", "Oslo", "Pune", "Zürich", "東京"][i // 350]
        return None if i % 11 == 0 else {"city": city, "zip": None if i % 13 == 0 else 10_000 + i // 20}

    return pa.table({
        "id": pa.array(rows, pa.int64()),
        "scattered": pa.array(r.sample(range(-2000, 2000, 2), 2000), pa.int64()),
        "word": [word(i) for i in rows],
        "price": [price(i) for i in rows],
        "amount": pa.array([Decimal(i // 4 * 125 - 30_000).scaleb(-2) for i in rows], pa.decimal128(20, 2)),
        "day": pa.array([20_454 + i // 10 for i in rows], pa.date32()),
        "at": pa.array([1_767_225_600_000_000 + i // 4 * 90_500_000 for i in rows], pa.timestamp("us", "UTC")),
        "sparse": pa.array([i if i < 130 or 1150 <= i < 1320 or i == 1999 else None for i in rows], pa.int32()),
        "addr": pa.array([addr(i) for i in rows], pa.struct({"city": pa.string(), "zip": pa.int32()})),
        "tags": [None if i % 9 == 0 else ["new", None, f"t{i // 100}"][: i % 4] for i in rows],
        "big": pa.array([2**63 + (i // 4 - 200) * 2**54 for i in rows], pa.uint64()),
    })
