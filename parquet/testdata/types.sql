-- DuckDB 1.5.1 wrote the files here from this.
COPY (
  SELECT * FROM (VALUES
    (1, true, (-5)::TINYINT, 18446744073709551615::UBIGINT, 0.1::FLOAT, 'NaN'::DOUBLE, 'Zürich', '\xFFa'::BLOB,
     DATE '1969-12-31', TIME '23:59:58.5', TIMESTAMP '1960-03-01 12:00:00.123456', TIMESTAMPTZ '2026-03-01 12:00:00+01',
     '2026-03-01 00:00:00.000000001'::TIMESTAMP_NS, -0.05::DECIMAL(4, 2), -12345678901234567890.1230::DECIMAL(30, 4),
     '00112233-4455-6677-8899-aabbccddeeff'::UUID, [[1, NULL], [], NULL], MAP {7: ['a'], 8: []}, [{'name': 'tea', 'n': 2}, NULL]),
    (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
  ) t(id, yes, tiny, huge, single, nan, city, blob, day, clock, local, instant, nanos, price, wide, uuid, lists, tags, items)
) TO 'types.parquet';
COPY (SELECT INTERVAL '1 month 2 days 3.5 seconds' AS span, TIME '24:00:00' AS midnight) TO 'odd.parquet';
COPY (SELECT repeat('a', 900) AS a, a AS b FROM range(122880)) TO 'wide.parquet' (compression zstd, dictionary_size_limit 0);
