"""ask_polars.py ENDPOINT QUERY IS_FAR: prints the first value of a query, and the nanoseconds that the query took."""

import io
import os
import sys
import time
from collections.abc import Iterator

endpoint, query, is_far = sys.argv[1:]
if is_far == "true":  # Polars reads these when it is imported
    os.environ.update(POLARS_CONCURRENCY_BUDGET="64", POLARS_MAX_CONCURRENT_SCANS="64", POLARS_ROW_GROUP_PREFETCH_SIZE="128")

import deltalake  # so that its import is not timed
import polars as pl
import pyarrow.dataset
import pyarrow.fs
from polars import col

options: dict[str, dict[str, str]] = {"storage_options": {"aws_endpoint_url": endpoint, "aws_allow_http": "true"}} if endpoint else {}
s3 = pyarrow.fs.S3FileSystem(endpoint_override=endpoint or None, region=os.environ["AWS_REGION"])


def download(pattern: str) -> Iterator[io.BytesIO]:
    """Yields the objects under a prefix, for a format that Polars cannot read from S3."""
    for file in s3.get_file_info(pyarrow.fs.FileSelector(pattern.removeprefix("s3://").removesuffix("/**/*"))):
        yield io.BytesIO(s3.open_input_file(file.path).read())


def orc_dataset(pattern: str) -> pyarrow.dataset.Dataset:
    """Polars cannot read ORC, so pyarrow decodes the columns that a query uses."""
    return pyarrow.dataset.dataset(pattern.removeprefix("s3://").removesuffix("/**/*"), format="orc", filesystem=s3)


began: int = time.perf_counter_ns()
answer: int = eval(query).collect(engine="streaming").row(0)[0]
print(answer, time.perf_counter_ns() - began)
