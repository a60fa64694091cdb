-- spark-sql -f spark.sql, with Spark 4.1.2. Each directory's one file is kept as DIRECTORY.parquet.
CREATE TEMPORARY VIEW lines USING text OPTIONS (path 'values.jsonl');
CREATE TEMPORARY VIEW variants AS SELECT parse_json(value) AS v, array(parse_json(value), NULL) AS list, named_struct('v', parse_json(value)) AS within FROM lines;
SET spark.sql.variant.writeShredding.enabled = true;
SET spark.sql.variant.forceShreddingSchemaForTest = a bigint, b string, c array<bigint>;
INSERT OVERWRITE DIRECTORY 'spark.shredded' USING parquet SELECT * FROM variants;
RESET spark.sql.variant.forceShreddingSchemaForTest;
SET spark.sql.variant.writeShredding.enabled = false;
INSERT OVERWRITE DIRECTORY 'spark.plain' USING parquet SELECT * FROM variants;
-- As Spark 4.0 writes it.
SET spark.sql.parquet.variant.annotateLogicalType.enabled = false;
INSERT OVERWRITE DIRECTORY 'spark.unmarked' USING parquet SELECT * FROM variants;
