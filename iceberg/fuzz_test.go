package iceberg_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/twmb/avro/ocf"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

func everyKindOfDelete(t testing.TB) *lake {
	l := newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 5).in("x"), numbered("b.avro", 1, 5, 9).in("y"))
	return l.add(keys("k.avro", 2, []int{1}, row{ID: 0}).in("x"), positions("p.parquet", 2, "b.avro", 1).in("y"), vector(2, "a.parquet", 2).in("x"))
}

func inputsOf(store memstore.Store) []*inputformat.Input[tabular.Row] {
	return []*inputformat.Input[tabular.Row]{inputOf(store, iceberg.Rows{}, current), inputOf(store, iceberg.Rows{}, current, "kind=x", "id>1")}
}

func FuzzTable(f *testing.F) {
	l := everyKindOfDelete(f)
	l.uncompress()
	sample.FuzzTable(f, l.Store, inputsOf)
}

// uncompress writes the manifests again without deflate, through which few changes would get.
func (l *lake) uncompress() {
	for url, data := range l.Store {
		if !strings.Contains(url, "/metadata/") || !strings.HasSuffix(url, ".avro") {
			continue
		}
		var out bytes.Buffer
		r := must(ocf.NewReader(bytes.NewReader(data)))
		metadata := maps.Clone(r.Metadata())
		maps.DeleteFunc(metadata, func(key string, _ []byte) bool { return strings.HasPrefix(key, "avro.") })
		w := must(ocf.NewWriter(&out, r.Schema(), ocf.WithMetadata(metadata), ocf.WithSchema(string(r.Metadata()["avro.schema"]))))
		for record := any(nil); r.Decode(&record) == nil; record = nil {
			must(0, w.Encode(record))
		}
		must(0, w.Close())
		l.Store[url] = out.Bytes()
	}
}

func TestADamagedManifestIsAnErrorOfAKnownKind(t *testing.T) {
	l := everyKindOfDelete(t)
	l.uncompress()
	l.expectIDs(1, 3, 4, 5, 7, 8)
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"list", "m0", "m1"} {
		data := l.Store[root+"metadata/"+name+".avro"]
		for range 500 {
			bit := random.IntN(8 * len(data))
			data[bit/8] ^= 1 << (bit % 8)
			sample.CheckDamaged(t, inputsOf(l.Store)[bit%2])
			data[bit/8] ^= 1 << (bit % 8)
		}
	}
}
