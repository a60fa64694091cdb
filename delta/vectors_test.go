package delta_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/internal/sample"
)

func TestDeletionVectors(t *testing.T) {
	l := newLake(t)
	a, b := parquetOf(t, ids(0, 16)), parquetOf(t, ids(100, 103))
	first, second := inline(0, 6, 7), l.inFile("u", vectorID, 0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 13, 14)
	l.commit(protocol("deletionVectors"), metaData(idSchema, ""), l.add("a", a), l.add("b", b))
	l.commit(remove("a"), l.add("a", a, first))
	l.commit(l.add("a", a, second), remove("a", first), l.add("b", b, l.inFile("p", vectorFile, 1)), remove("b"))
	l.commit(remove("a", second))
	l.expectIDs(version(1), 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15, 100, 101, 102)
	l.expectIDs(version(2), 8, 10, 12, 15, 100, 102)
	l.expectIDs(version(3), 100, 102)
	l.expect(delta.Rows{At: version(2)}, `{"id":100} {"id":12} {"id":15}`, "id>10", "id<102")
	if counted, err := sample.All(inputOf(l.Store, delta.Count{At: version(2)}, root)); len(counted) != 6 {
		t.Errorf("counted %d, %v", len(counted), err)
	}
}

func TestAVectorThatCannotBeReadIsNeverSkipped(t *testing.T) {
	l := newLake(t)
	l.commit(protocol("deletionVectors"), metaData(idSchema, ""), l.add("a", parquetOf(t, ids(0, 3)), l.inFile("u", vectorID, 1)))
	good := l.Store[vectorFile]
	check := func(kind error) {
		t.Helper()
		in := inputOf(l.Store, delta.Rows{}, root)
		in.Skip = inputformat.Skip{Corrupt: true, Missing: true}
		if rows, err := sample.All(in); rows != nil || !errors.Is(err, kind) || !strings.Contains(err.Error(), vectorFile) {
			t.Errorf("got %v, %v", rows, err)
		}
	}
	for i := 1; i < len(good); i++ {
		l.Store[vectorFile] = slices.Clone(good)
		l.Store[vectorFile][i] ^= 1
		check(inputformat.ErrCorrupt)
		l.Store[vectorFile] = good[:i]
		check(inputformat.ErrCorrupt)
	}
	delete(l.Store, vectorFile)
	check(inputformat.ErrNotFound)
}

func TestALargeInlineVectorTravelsByReference(t *testing.T) {
	var deleted []uint64
	for row := uint64(0); row < 600_000; row += 20 {
		deleted = append(deleted, row)
	}
	rows := make([]struct {
		ID int64 `parquet:"id,delta,zstd"`
	}, 600_000)
	for i := range rows {
		rows[i].ID = int64(i)
	}
	l := newLake(t)
	l.commit(protocol("deletionVectors"), metaData(idSchema, ""), l.addID(-1), l.add("a", parquetOf(t, rows), inline(deleted...)))
	l.expect(delta.Rows{}, `{"id":-1} {"id":19} {"id":1} {"id":21}`, "id=-1,0,1,19,20,21")
}

func TestAnInlineVectorWithAShortTail(t *testing.T) {
	const head = "^Bg9^0rr910000000000iXQKl0rr91000005c8Xg" // of a vector of one row, whose number follows in two bytes
	with := func(tail string) *lake {
		l := newLake(t)
		return l.commit(protocol("deletionVectors"), metaData(idSchema, ""), l.add("a", parquetOf(t, ids(0, 4)), vector("i", head+tail, "", 3)))
	}
	with(z85([]byte{3, 0})).expectIDs(delta.At{}, 0, 1, 2)
	with("##093").expectIDs(delta.At{}, 0, 1, 2)
	for _, tail := range []string{"###03", "#####", "##zzz", "$0000", "093"} {
		with(tail).expectRefusal(delta.At{}, "Z85")
	}
}

func TestAVectorPastTheLastRowIsRefused(t *testing.T) {
	l := newLake(t)
	l.commit(protocol("deletionVectors"), metaData(idSchema, ""), l.add("a", parquetOf(t, ids(0, 4)), inline(1, 4)))
	l.expectRefusal(delta.At{}, "its deletes name the row 4, and it has 4 rows")
}
