"""Writes the files here with fastavro 1.12.1 and Polars, and the rows that fastavro reads back. Run it in this directory."""

import json
import random
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastavro
import polars as pl


def show(v: Any) -> str:
    """Prints a value as avro.Row does. The keys of the maps here are sorted already."""
    if isinstance(v, dict):
        return "{" + ",".join(f"{show(key)}:{show(item)}" for key, item in v.items()) + "}"
    if isinstance(v, list):
        return "[" + ",".join(map(show, v)) + "]"
    if isinstance(v, Decimal):
        return format(v, "f")
    if isinstance(v, datetime | time):
        text = v.replace(tzinfo=None).isoformat(timespec="microseconds").rstrip("0").rstrip(".")
        return show(text + ("Z" if v.tzinfo else ""))
    if isinstance(v, bytes):
        return show(v.decode(errors="backslashreplace"))
    return json.dumps(v, ensure_ascii=False, default=str)


def save(name: str) -> None:
    with open(name + ".avro", "rb") as file:
        Path(name.split(".")[0] + ".jsonl").write_text("".join(show(row) + "\n" for row in fastavro.reader(file)), encoding="utf-8")


def write(name: str, schema: Any, rows: list[Any], codec: str = "null") -> None:
    with open(name + ".avro", "wb") as file:
        fastavro.writer(file, schema, rows, codec=codec, sync_interval=600, sync_marker=random.randbytes(16))
    save(name)


def record(title: str, **fields: Any) -> dict[str, Any]:
    return {"type": "record", "name": title, "fields": [{"name": name, "type": t} for name, t in fields.items()]}


def logical(base: str, kind: str, **more: Any) -> dict[str, Any]:
    return {"type": base, "logicalType": kind} | more


random.seed(1)
TYPES = record(
    "shop.Event", id="long", small="int", ratio="float", score="double", ok="boolean", note=["null", "string"], late=["long", "null"],
    nothing="null", raw="bytes", suit={"type": "enum", "name": "Suit", "symbols": ["SPADES", "HEARTS"]},
    code={"type": "fixed", "name": "Code", "size": 2}, tags=["null", {"type": "array", "items": "string"}],
    counts={"type": "map", "values": "int"}, place=["null", record("Place", city="string", suit="Suit")],
    items={"type": "array", "items": record("Item", name="string", price=logical("bytes", "decimal", precision=9, scale=2))},
    either=["null", "long", "string", "Place"], wide=logical("fixed", "decimal", name="Wide", size=12, precision=27, scale=4),
    day=logical("int", "date"), clock=logical("long", "time-micros"), coarse=logical("int", "time-millis"),
    at=logical("long", "timestamp-millis"), wall=logical("long", "local-timestamp-micros"), key=logical("string", "uuid"),
)


def event(i: int) -> dict[str, Any]:
    at, place = datetime(1969, 12, 25) + timedelta(days=i, milliseconds=i * 1001), {"city": "Tromsø", "suit": "HEARTS"}
    return {
        "id": i - 2**62 * (i % 2), "small": -i, "ratio": i + 0.5, "score": i + 0.1, "ok": i % 2 == 0, "note": [None, "", 'a "b"\n'][i % 3],
        "late": [7, None][i % 2], "nothing": None, "raw": [b"", b"\xff\x00"][i % 2], "suit": "SPADES", "code": b"DE",
        "tags": [None, [], ["a", "b"]][i % 3], "counts": [{}, {"x": 1, "y": i}][i % 2], "place": [None, place][i % 2],
        "items": [{"name": "cup", "price": Decimal(i - 20) / 4}] * (i % 3), "either": [None, i, "x", place][i % 4],
        "wide": Decimal(-(7**i % 10**26)).scaleb(-4), "day": at.date(), "clock": at.time(), "coarse": at.time(),
        "at": at.replace(tzinfo=UTC), "wall": at, "key": uuid.UUID(int=7**i),
    }


for codec in ["null", "deflate", "snappy", "bzip2", "xz", "zstandard"]:
    write(f"types.{codec}", TYPES, [event(i) for i in range(40)], codec)

TREE = record("Tree", id="int", children={"type": "array", "items": "Tree"}, next=["null", "Tree"])
leaf = {"id": 3, "children": [], "next": None}
write("tree", TREE, [{"id": 1, "children": [leaf, {"id": 2, "children": [leaf], "next": leaf}], "next": None}, leaf])

frame = pl.DataFrame({"id": [1, None], "word": ["a", None], "day": [date(2026, 3, 1), None], "tags": [[1, 2], None], "place": [{"city": "Oslo"}, None]})
for codec in ["snappy", "deflate"]:
    frame.write_avro(f"polars.{codec}.avro", compression=codec, name="Row")
    save(f"polars.{codec}")
frame.write_avro("polars.nameless.avro")
