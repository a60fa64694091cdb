package roottest_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	iceberggo "github.com/apache/iceberg-go"
	avrogo "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
	"pgregory.net/rapid"
)

// This file stores the objects of [TestEveryRecordOnce] as Avro, and as tables.

func orFail[T any](r *rapid.T, value T, err error) T {
	if err != nil {
		r.Fatal(err)
	}
	return value
}

func avroOf(r *rapid.T, fields string, records []map[string]any) []byte {
	var data bytes.Buffer
	codec := rapid.SampledFrom([]ocf.Codec{ocf.DeflateCodec(1), ocf.SnappyCodec()}).Draw(r, "codec")
	schema := avrogo.MustParse(`{"type":"record","name":"r","fields":[` + fields + `]}`)
	w, err := ocf.NewWriter(&data, schema, ocf.WithCodec(codec), ocf.WithBlockCount(rapid.IntRange(1, 300).Draw(r, "block")))
	for _, record := range records {
		err = cmp.Or(err, w.Encode(record))
	}
	err = cmp.Or(err, w.Close())
	return orFail(r, data.Bytes(), err)
}

func storeAvro(r *rapid.T, records []string) (string, []byte) {
	var rows []map[string]any
	for _, record := range records {
		rows = append(rows, map[string]any{"name": record})
	}
	return ".avro", avroOf(r, `{"name":"name","type":"string","field-id":1}`, rows)
}

func storeEither(r *rapid.T, records []string) (string, []byte) {
	if rapid.Bool().Draw(r, "avro") {
		return storeAvro(r, records)
	}
	return storeParquet(r, records)
}

// A dataFile is one of a table's, with the positions of its deleted rows.
type dataFile struct {
	url        string
	size, rows int
	deleted    []uint64
}

// asDelta stores the log of some data files, with their deletion vectors.
func asDelta(r *rapid.T, put func(url string, data []byte), files []dataFile) (path string) {
	log := []string{
		`{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["deletionVectors"]}}`,
		fmt.Sprintf(`{"metaData":{"format":{"provider":"parquet"},"schemaString":%q}}`, `{"type":"struct","fields":[{"name":"name","type":"string"}]}`),
	}
	for _, f := range files {
		bitmap, err := roaring64.BitmapOf(f.deleted...).ToBytes()
		vector := append([]byte("\xd1\xd3\x39\x64"), orFail(r, bitmap, err)...)
		framed := append(binary.BigEndian.AppendUint32([]byte{1}, uint32(len(vector))), vector...)
		put(f.url+".bin", binary.BigEndian.AppendUint32(framed, crc32.ChecksumIEEE(vector)))
		log = append(log, fmt.Sprintf(`{"add":{"path":%q,"size":%d,"deletionVector":{"storageType":"p","pathOrInlineDv":%q,"offset":1,"sizeInBytes":%d,"cardinality":%d}}}`,
			f.url, f.size, f.url+".bin", len(vector), len(f.deleted)))
	}
	put("s3://lake/t/_delta_log/00000000000000000000.json", []byte(strings.Join(log, "\n")))
	return "s3://lake/t"
}

// asIceberg stores the metadata of some data files, with one file of position deletes.
func asIceberg(r *rapid.T, put func(url string, data []byte), files []dataFile) (path string) {
	const schemaJSON = `{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"name","type":"string","required":false}]}`
	var schema iceberggo.Schema
	spec, sequence := orFail(r, iceberggo.NewPartitionSpecID(0), json.Unmarshal([]byte(schemaJSON), &schema)), int64(1)
	manifestOf := func(content iceberggo.ManifestContent, files ...dataFile) iceberggo.ManifestFile {
		var out bytes.Buffer
		w, err := iceberggo.NewManifestWriter(2, &out, spec, &schema, 1, iceberggo.WithManifestWriterContent(content))
		for _, f := range slices.DeleteFunc(slices.Clone(files), func(f dataFile) bool { return f.rows == 0 }) {
			format := map[bool]iceberggo.FileFormat{false: iceberggo.ParquetFile, true: iceberggo.AvroFile}[strings.HasSuffix(f.url, ".avro")]
			b, buildErr := iceberggo.NewDataFileBuilder(spec, iceberggo.ManifestEntryContent(content), f.url, format, nil, nil, nil, int64(f.rows), int64(f.size))
			err = cmp.Or(err, w.Existing(iceberggo.NewManifestEntry(iceberggo.EntryStatusEXISTING, &sequence, &sequence, &sequence, orFail(r, b, buildErr).Build())))
		}
		url := orFail(r, fmt.Sprint("s3://lake/t/metadata/", int(content), ".avro"), cmp.Or(err, w.Close()))
		put(url, out.Bytes())
		manifest, err := w.ToManifestFile(url, int64(out.Len()), iceberggo.WithManifestFileContent(content))
		return orFail(r, manifest, err)
	}
	var positions []map[string]any
	for _, f := range files {
		for _, row := range f.deleted {
			positions = append(positions, map[string]any{"file_path": f.url, "pos": int64(row)})
		}
	}
	var manifests []iceberggo.ManifestFile
	if slices.ContainsFunc(files, func(f dataFile) bool { return f.rows > 0 }) {
		manifests = append(manifests, manifestOf(iceberggo.ManifestContentData, files...))
	}
	if len(positions) > 0 {
		deletes := avroOf(r, `{"name":"file_path","type":"string"},{"name":"pos","type":"long"}`, positions)
		put("s3://lake/t/deletes.avro", deletes)
		manifests = append(manifests, manifestOf(iceberggo.ManifestContentDeletes, dataFile{url: "s3://lake/t/deletes.avro", size: len(deletes), rows: len(positions)}))
	}
	var list bytes.Buffer
	err := iceberggo.WriteManifestList(2, &list, 1, nil, &sequence, 0, manifests)
	put("s3://lake/t/metadata/list.avro", orFail(r, list.Bytes(), err))
	put("s3://lake/t/metadata/v1.metadata.json", fmt.Appendf(nil, `{"format-version":2,"location":"s3://lake/t","current-schema-id":0,"schemas":[%s],`+
		`"partition-specs":[{"spec-id":0,"fields":[]}],"current-snapshot-id":1,"snapshots":[{"snapshot-id":1,"manifest-list":"s3://lake/t/metadata/list.avro"}]}`, schemaJSON))
	return "s3://lake/t/metadata/v1.metadata.json"
}
