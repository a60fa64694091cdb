//go:build unix

package main

import (
	"fmt"

	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3test"
)

// A question is one sum, as each peer says it. The further values make a peer decode the columns that our struct has.
type question struct {
	sql, moreSQL         string
	polars, morePolars   string
	where, whereInPolars string
}

var (
	longRides = question{sql: "sum(vendor) filter (pay = 'card' and miles > 5)", polars: "col('vendor').filter((col('pay') == 'card') & (col('miles') > 5))"}
	allTrips  = longRides.and("max(columns(* exclude day))", "pl.exclude('day').max()")
	oneDriver = allTrips.only("driver = '"+driver+"'", "col('driver') == '"+driver+"'")

	goodOrders = question{sql: "sum(bucket) filter (country = 'DE' and score > 0.5)", polars: "col('bucket').filter((col('country') == 'DE') & (col('score') > 0.5))"}
	flatOrders = goodOrders.and("max(columns(*))", "pl.all().max()")
	allOrders  = goodOrders.and("max(columns(* exclude items)), max(items[1].sku), max(items[1].qty), max(items[1].price)", "pl.exclude('items').max(), col('items').list.len().sum()")
	oneBucket  = allOrders.only("bucket = 7", "col('bucket') == 7")

	pushes    = question{sql: "sum(actor.id) filter (type = 'push')", moreSQL: "max(created_at)"}
	allEvents = pushes.and("max(id), max(actor.login), max(repo.name), max(length(payload)), max(labels['tier']), max(created_at)", "")
)

const (
	driver = "cfcd2084-95d5-65ef-66e7-dff9f98764da"

	fewFields  = "read_ndjson(%s, columns={type: varchar, actor: 'struct(id bigint)', created_at: timestamp})"
	manyFields = `read_ndjson(%s, columns={type: varchar, id: varchar, actor: 'struct(id bigint, login varchar)', repo: 'struct(name varchar)',
		payload: json, labels: 'map(varchar, varchar)', created_at: timestamp})`
)

func (q question) and(sql, polars string) question {
	q.moreSQL, q.morePolars = sql, polars
	return q
}

func (q question) only(sql, polars string) question {
	q.where, q.whereInPolars = "where "+sql, ".filter("+polars+")"
	return q
}

// A reader is how each peer reads a format, with %s for the files. It is empty for a peer that does not take part.
type reader struct{ duckDB, polars string }

var (
	asParquet = reader{"read_parquet(%s)", "pl.scan_parquet(%s, **options)"}
	asCSV     = reader{"read_csv(%s)", "pl.scan_csv(%s, try_parse_dates=True, **options)"}
	asJSON    = reader{"read_ndjson(%s)", "pl.scan_ndjson(%s, **options)"}
	asDelta   = reader{polars: "pl.scan_delta(%s.removesuffix('**/*'), **options)"}
	asORC     = reader{polars: "pl.scan_pyarrow_dataset(orc_dataset(%s))"}
	asAvro    = reader{polars: "pl.concat(pl.read_avro(file) for file in download(%s)).lazy()"}
)

// contests are whole jobs, beside DuckDB and Polars on the same store.
var contests = []race{
	contest("parquet-narrow", near, zstdTrips, longRides, asParquet, sum(parquet.Structs[ride]{}, ride.value)),
	contest("parquet-batches", near, zstdTrips, longRides, asParquet, sum(parquet.Batches[rides]{}, rides.value)),
	contest("parquet-wide", near, zstdTrips, allTrips, asParquet, sum(parquet.Structs[trip]{}, trip.value)),
	contest("parquet-ordered", near, zstdTrips, allTrips, asParquet, sumInOrder(parquet.Structs[trip]{}, trip.value)),
	contest("parquet-narrow-far", far, zstdTrips, longRides, asParquet, sum(parquet.Structs[ride]{}, ride.value)),
	contest("parquet-wide-far", far, zstdTrips, allTrips, asParquet, sum(parquet.Structs[trip]{}, trip.value)),
	contest("parquet-lookup-far", far, zstdTrips, oneDriver, asParquet, sum(parquet.Structs[trip]{}, trip.value, "driver="+driver)),
	contest("parquet-small-far", far, smallTrips, longRides, asParquet, sum(parquet.Structs[ride]{}, ride.value)),
	contest("delta-far", far, deltaTrips, longRides, asDelta, sum(delta.Structs[ride]{}, ride.value)),
	contest("orc-narrow", near, orcTrips, longRides, asORC, sum(orc.Structs[ride]{}, ride.value)),
	contest("orc-wide", near, orcTrips, allTrips, asORC, sum(orc.Structs[trip]{}, trip.value)),
	contest("avro", near, avroTrips, longRides, asAvro, sum(avro.Structs[trip]{}, trip.value)),
	contest("csv-narrow", near, csvTrips, longRides, asCSV, sum(csv.Structs[ride]{}, ride.value)),
	contest("csv-wide", near, csvTrips, allTrips, asCSV, sum(csv.Structs[trip]{}, trip.value)),
	contest("csv-wide-far", far, csvTrips, allTrips, asCSV, sum(csv.Structs[trip]{}, trip.value)),
	contest("json-numbers", near, jsonTrips, allTrips, asJSON, sum(jsonl.Values[jsonTrip]{}, jsonTrip.value)),
	contest("json-skipping", near, activity, pushes, reader{duckDB: fewFields}, sum(jsonl.Values[push]{}, push.value)),
	contest("json-nested", near, activity, allEvents, reader{duckDB: manyFields}, sumInOrder(jsonl.Values[event]{}, event.value)),
	contest("json-maps", near, activity, allEvents, reader{duckDB: manyFields}, sum(jsonl.Values[map[string]any]{}, valueOfMap)),
	contest("json-gzip", near, gzipActivity, allEvents, reader{duckDB: manyFields}, sumInOrder(jsonl.Values[event]{}, event.value)),
	contest("json-small-far", far, smallActivity, pushes, reader{duckDB: fewFields}, sum(jsonl.Values[push]{}, push.value)),

	contest("orders-narrow", near, parquetOrders, goodOrders, asParquet, sum(parquet.Structs[briefOrder]{}, briefOrder.value)),
	contest("orders-wide", near, parquetOrders, allOrders, asParquet, sum(parquet.Structs[order]{}, order.value)),
	contest("orders-ordered", near, parquetOrders, allOrders, asParquet, sumInOrder(parquet.Structs[order]{}, order.value)),
	contest("orders-rare", near, parquetOrders, oneBucket, asParquet, sum(parquet.Structs[order]{}, order.value, "bucket=7")),
	contest("orders-few", near, fewOrders, allOrders, asParquet, sum(parquet.Structs[order]{}, order.value)),
	contest("orders-csv-narrow", near, csvOrders, goodOrders, asCSV, sum(csv.Structs[briefOrder]{}, briefOrder.value)),
	contest("orders-csv-wide", near, csvOrders, flatOrders, asCSV, sum(csv.Structs[flatOrder]{}, flatOrder.value)),
	contest("pages-far", far, longPages, question{sql: "sum(strlen(body))", polars: "col('body').str.len_bytes()"}, asParquet, sum(parquet.Structs[page]{}, page.value)),

	printing("cat-parquet", zstdTrips, "id<3000000", "from read_parquet(%s)", "json"),
	printing("cat-parquet-csv", zstdTrips, "id<3000000", "from read_parquet(%s)", "csv", "--output", "raw-csv"),
	printing("cat-csv", csvTrips, "", "from read_csv(%s, all_varchar = true)", "json"),
	printing("cat-json-columns", activity, "", "select type, actor.login from read_ndjson(%s, columns={type: varchar, actor: 'struct(login varchar)'})", "json", "--columns", "type,actor.login"),
	printing("cat-orders", parquetOrders, "", "from read_parquet(%s)", "json"),
}

func contest(name string, network s3test.Network, data source, q question, read reader, ours contestant) race {
	r := race{name: name, network: network, data: data.answering(q.sql, q.where), ours: ours, needs: data.writers()}
	if read.duckDB != "" {
		r.peers = append(r.peers, duckDBQuery(q, read.duckDB, network == far))
	}
	if read.polars != "" {
		r.peers = append(r.peers, polarsQuery(q, read.polars, network == far))
	}
	return r
}

// printing is a contest of the command. The answer is the number of lines.
func printing(name string, data source, condition, query, format string, flags ...string) race {
	lines, where := "count(*)", ""
	if format == "csv" {
		lines += " + 1"
	}
	if condition != "" {
		where, flags = "where "+condition, append(flags, "--where", condition)
	}
	theirs := duckDBPrinting(fmt.Sprintf("copy (%s %s) to '/dev/stdout' (format %s)", query, where, format))
	return race{name: name, data: data.answering(lines, where), ours: ourCat(flags), peers: []contestant{theirs}, needs: data.writers()}
}
