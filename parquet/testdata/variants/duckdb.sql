-- duckdb < duckdb.sql, with DuckDB 1.5.1. It chooses what to shred by itself.
COPY (SELECT line::JSON::VARIANT AS v FROM read_csv('values.jsonl', columns = {line: 'VARCHAR'}, delim = '\t', quote = '', header = false)) TO 'duckdb.parquet';
CREATE TABLE types AS SELECT {
    day: DATE '1969-12-31', clock: TIME '12:30:00.5', wall: TIMESTAMP '2026-03-01 12:30:00.123456', nanos: TIMESTAMP_NS '2026-03-01 12:30:00.123456789',
    moment: TIMESTAMPTZ '2026-03-01 12:30:00+01', id: UUID '00112233-4455-6677-8899-aabbccddeeff', raw: '\xFFa'::BLOB, single: 0.5::FLOAT,
    small: -1.25::DECIMAL(9, 2), large: -123456789012345678901234.5678::DECIMAL(30, 4), tiny: -3::TINYINT
}::VARIANT AS v;
COPY types TO 'types.shredded.parquet';
COPY types TO 'types.plain.parquet' (SHREDDING {v: 'BOOLEAN'});
