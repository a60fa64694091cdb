// Command gowriters writes the rows of ../indexed-arrow.parquet again with each of Go's three
// Parquet writers. It is a module of its own, so that the library does not depend on them.
package main

import (
	"bytes"
	"context"
	"errors"
	"log"
	"os"

	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowgo "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	parquetgo "github.com/parquet-go/parquet-go"
	xitongsys "github.com/xitongsys/parquet-go/writer"
)

const (
	source       = "../indexed-arrow.parquet"
	rowsPerGroup = 500
)

func main() {
	for name, write := range map[string]func(*bytes.Buffer) error{"parquet-go": withParquetGo, "arrow-go": withArrowGo, "xitongsys": withXitongsys} {
		var file bytes.Buffer
		if err := write(&file); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		if err := os.WriteFile("../indexed-"+name+".parquet", file.Bytes(), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

type row struct {
	ID        int64    `parquet:"id"`
	Scattered int64    `parquet:"scattered,dict"`
	Word      string   `parquet:"word,dict"`
	Price     *float64 `parquet:"price,dict"`
	Amount    [9]byte  `parquet:"amount,decimal(2:20)"`
	Day       int32    `parquet:"day,date"`
	At        int64    `parquet:"at,timestamp(microsecond)"`
	Sparse    *int32   `parquet:"sparse"`
	Addr      *address `parquet:"addr"`
	Tags      []string `parquet:"tags,list"`
	Big       uint64   `parquet:"big"`
}

type address struct {
	City *string `parquet:"city,dict"`
	Zip  *int32  `parquet:"zip"`
}

// withParquetGo lets the dictionaries overflow, after which values are written plainly.
func withParquetGo(file *bytes.Buffer) error {
	rows, err := parquetgo.ReadFile[row](source)
	if err != nil {
		return err
	}
	var blooms []parquetgo.BloomFilterColumn
	for _, path := range [][]string{{"id"}, {"scattered"}, {"word"}, {"addr", "city"}} {
		blooms = append(blooms, parquetgo.SplitBlockFilter(10, path...))
	}
	return parquetgo.Write(file, rows, parquetgo.MaxRowsPerRowGroup(rowsPerGroup), parquetgo.PageBufferSize(512),
		parquetgo.DictionaryMaxBytes(2000), parquetgo.BloomFilters(blooms...), parquetgo.Compression(&parquetgo.Zstd))
}

// withArrowGo hands the words over as dictionary arrays.
func withArrowGo(file *bytes.Buffer) error {
	const word = 2
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	var reading pqarrow.ArrowReadProperties
	reading.SetReadDict(word, true)
	table, err := pqarrow.ReadTable(context.Background(), bytes.NewReader(data), nil, reading, memory.DefaultAllocator)
	if err != nil {
		return err
	}
	return pqarrow.WriteTable(table, file, rowsPerGroup, arrowgo.NewWriterProperties(
		arrowgo.WithCompression(compress.Codecs.Zstd), arrowgo.WithBatchSize(100), arrowgo.WithDataPageSize(64), arrowgo.WithPageIndexEnabled(true),
		arrowgo.WithDictionaryFor("id", false), arrowgo.WithBloomFilterEnabled(true), arrowgo.WithBloomFilterNDV(rowsPerGroup),
	), pqarrow.DefaultWriterProps())
}

type xitongsysRow struct {
	ID        int64             `parquet:"name=id, type=INT64"`
	Scattered int64             `parquet:"name=scattered, type=INT64"`
	Word      string            `parquet:"name=word, type=BYTE_ARRAY, convertedtype=UTF8"`
	Price     *float64          `parquet:"name=price, type=DOUBLE"`
	Amount    string            `parquet:"name=amount, type=FIXED_LEN_BYTE_ARRAY, length=9, convertedtype=DECIMAL, scale=2, precision=20"`
	Day       int32             `parquet:"name=day, type=INT32, convertedtype=DATE"`
	At        int64             `parquet:"name=at, type=INT64, logicaltype=TIMESTAMP, logicaltype.isadjustedtoutc=true, logicaltype.unit=MICROS"`
	Sparse    *int32            `parquet:"name=sparse, type=INT32"`
	Addr      *xitongsysAddress `parquet:"name=addr"`
	Tags      []string          `parquet:"name=tags, type=LIST, valuetype=BYTE_ARRAY, valueconvertedtype=UTF8"`
	Big       int64             `parquet:"name=big, type=INT64, convertedtype=UINT_64"`
}

type xitongsysAddress struct {
	City *string `parquet:"name=city, type=BYTE_ARRAY, convertedtype=UTF8, encoding=PLAIN_DICTIONARY"`
	Zip  *int32  `parquet:"name=zip, type=INT32"`
}

func withXitongsys(file *bytes.Buffer) error {
	rows, err := parquetgo.ReadFile[row](source)
	if err != nil {
		return err
	}
	w, err := xitongsys.NewParquetWriterFromWriter(file, new(xitongsysRow), 1)
	if err != nil {
		return err
	}
	w.PageSize = 1 << 10
	for i, r := range rows {
		err = errors.Join(err, w.Write(xitongsysRow{
			r.ID, r.Scattered, r.Word, r.Price, string(r.Amount[:]), r.Day, r.At, r.Sparse, (*xitongsysAddress)(r.Addr), r.Tags, int64(r.Big),
		}))
		if (i+1)%rowsPerGroup == 0 {
			err = errors.Join(err, w.Flush(true))
		}
	}
	return errors.Join(err, w.WriteStop())
}
