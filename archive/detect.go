package archive

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/magic"
)

// A kind is what an object is taken for. Its text is in the settings of checkpoints.
type kind string

const (
	none  kind = ""
	isZip kind = "zip"
	isTar kind = "tar"
)

// blockSize is that of a tar's headers.
const blockSize = 512

// shortEndings stand for .tar and the ending of a codec.
var shortEndings = []string{".tgz", ".tbz", ".tbz2", ".txz", ".tzst"}

// textEndings spare most gzip objects the look at their first bytes.
var textEndings = []string{".csv", ".tsv", ".psv", ".json", ".jsonl", ".ndjson", ".txt", ".log"}

// Detect reports whether an object is a zip or a tar. head is the object's first bytes. If head is nil, the name
// alone decides.
//
// A compressed tar is known by its name, such as a.tar.zst or a.tgz. A gzipped tar is also known by its first bytes,
// unless it is named like a text file, such as a.csv.gz.
func Detect(codecs codec.Set, o inputformat.Object, head []byte) bool {
	return kindOf(codecs, o, head) != none
}

func kindOf(codecs codec.Set, o inputformat.Object, head []byte) kind {
	if codecs.Force != nil || o.Table.IsSet() {
		return none
	}
	ending, inner := strings.ToLower(path.Ext(o.URL)), codecs.InnerExtension(o.URL)
	isNamedTar := inner == ".tar" || slices.Contains(shortEndings, ending)
	switch {
	case head == nil && ending == ".zip", magic.Zip(head):
		return isZip
	case head == nil && isNamedTar, magic.Tar(head):
		return isTar
	case head == nil, !isNamedTar && slices.Contains(textEndings, inner):
		return none
	}
	// A name can mislead, and a tar's first header has many zeros, which text has not.
	switch c := codecs.Detect(o.URL, head); {
	case c == codec.Gzip:
		top := gunzipTop(head)
		if magic.Tar(top) || isNamedTar && (len(top) == 0 || magic.Binary(top)) {
			return isTar
		}
	case isNamedTar && (c.NewReader != nil || c == codec.None && magic.Binary(head)):
		return isTar
	}
	return none
}

// gunzipTop returns up to a block from the top of gzip data. It shows the decoder few bytes, or that would fill its whole window.
func gunzipTop(head []byte) []byte {
	r, err := codec.Gzip.NewReader(bytes.NewReader(head[:min(len(head), 2*blockSize)]), nil)
	if err != nil {
		return nil
	}
	defer r.Close()
	top := make([]byte, blockSize)
	n, _ := io.ReadFull(r, top) // the data is cut short
	return top[:n]
}
