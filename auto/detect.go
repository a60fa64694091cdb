package auto

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/archive"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/textio"
)

// A Kind is the file format, or the kind of table, that an object is detected as.
type Kind string

// The kinds that can be told apart.
const (
	Text         Kind = "text"
	CSV          Kind = "csv"
	JSON         Kind = "json"
	Parquet      Kind = "parquet"
	SequenceFile Kind = "seqfile"
	Avro         Kind = "avro"
	ORC          Kind = "orc"
	Archive      Kind = "archive" // a zip or a tar
	Delta        Kind = "delta"
	Iceberg      Kind = "iceberg"
)

// sampleSize bytes of text are judged. A plain object has them in its head.
const sampleSize = 4 << 10

var kindsByExtension = map[string]Kind{
	".csv": CSV, ".tsv": CSV, ".psv": CSV, ".json": JSON, ".jsonl": JSON, ".ndjson": JSON,
	".parquet": Parquet, ".parq": Parquet, ".orc": ORC, ".avro": Avro, ".txt": Text, ".log": Text,
}

// An object, perhaps in an array and after empty ones; or empty arrays alone.
var startOfJSON = regexp.MustCompile(`^\s*((\[\s*\]\s*)*(\[\s*)?\{\s*["}]|(\[\s*\]\s*)+$)`)

// kindByHead returns "" if only the decoded text can tell. head may be nil.
func (f Format[T]) kindByHead(o inputformat.Object, head []byte) Kind {
	named := kindsByExtension[f.Codecs.InnerExtension(o.URL)]
	switch {
	case o.Table.Format != "":
		return Kind(o.Table.Format)
	case seqfile.Detect(head):
		return SequenceFile
	case parquet.Detect(head):
		return Parquet
	case avro.Detect(head):
		return Avro
	case orc.Detect(head):
		return ORC
	case archive.Detect(f.Codecs, o, head):
		return Archive
	case named == Parquet, (named == Avro || named == ORC) && f.Assume == "":
		return named
	case f.Assume != "":
		return f.Assume
	case named == Text && f.Text == nil:
		return ""
	}
	return named
}

// Detect returns the kind of a range's object. Call it before anything else reads the range.
func (f Format[T]) Detect(src *inputformat.Source) (Kind, error) {
	kind := f.kindByHead(src.Object, src.Head())
	switch {
	case kind != "" && (kind != Text || f.Assume == Text):
		return kind, nil
	case src.Former != "" && f.countedAsText(src):
		return Text, nil
	case src.Former != "":
		return JSON, nil
	}
	if kind == "" && hasFooterOfORC(src) {
		return ORC, nil
	}
	sample, err := textio.Peek(src, f.Codecs, sampleSize)
	switch {
	case err != nil:
		return "", err
	case kind == "" && startOfJSON.Match(sample):
		return JSON, nil
	case isBinary(sample):
		return "", f.errBinary()
	}
	return Text, nil
}

// hasFooterOfORC is for an ORC file with no codec and no index, whose three letters may be followed by plain text.
func hasFooterOfORC(src *inputformat.Source) bool {
	const magic = "ORC"
	if !bytes.HasPrefix(src.Head(), []byte(magic)) {
		return false
	}
	end := make([]byte, len(magic)+2) // the last field of the postscript: its length, and the letters. Then the postscript's length.
	_, err := src.ReadAt(end, max(0, src.Object.Size-int64(len(end))))
	return err == nil && bytes.HasPrefix(end, []byte("\x03"+magic))
}

func (f Format[T]) countedAsText(src *inputformat.Source) bool {
	layout := f.layoutAs(Text, src.Object, src.Head())
	return src.Former == layout.Settings || slices.Contains(layout.Formerly, src.Former)
}

func (f Format[T]) guessing() Format[T] {
	f.Assume = ""
	return f
}

// overridesGuess reports whether Assume has settled what would be a guess between text and JSON. The command sets it
// along with any setting of those formats, so a read that has failed under a guess must be able to go on under Assume.
func (f Format[T]) overridesGuess(o inputformat.Object, head []byte) bool {
	return (f.Assume == Text || f.Assume == JSON) && f.guessing().kindByHead(o, head) == ""
}

// checkGuess refuses the checkpoint of such a read if it has counted the records of the other kind.
func (f Format[T]) checkGuess(src *inputformat.Source, kind Kind) error {
	if src.Strict == "" || slices.Contains(f.layoutAs(kind, src.Object, src.Head()).StricterSettings(), src.Strict) || !f.overridesGuess(src.Object, src.Head()) {
		return nil
	}
	guessed, err := f.guessing().Detect(src)
	if err == nil && guessed != kind {
		err = fmt.Errorf("%w: this rest was made while the object was taken for %s, and not for %s", inputformat.ErrBadSplit, guessed, kind)
	}
	return err
}

// isBinary goes by the control characters that no text has a use for. One stray
// among sound UTF-8 is no proof. The others separate Hive's fields, or colour logs.
func isBinary(sample []byte) bool {
	controls := 0
	for _, b := range sample {
		if b < 0x1a && (b == 0 || b >= 0x10) {
			controls++
		}
	}
	uncut := bytes.TrimRight(sample, string(utf8.RuneError)) // the sample may end within a character
	return 100*controls > len(sample) || controls > 0 && !utf8.Valid(uncut)
}

var leaveOut = inputformat.Remedy{When: "to leave it out", Field: "Filters"}

func (f Format[T]) errBinary() error {
	err := fmt.Errorf("%w: this is binary data of an unknown kind", inputformat.ErrUnsupported)
	if f.Text == nil {
		return inputformat.Advise(err, leaveOut)
	}
	return inputformat.Advise(err, leaveOut,
		inputformat.Remedy{When: "if a codec with no signature wrote it", Field: "Codecs"},
		inputformat.Remedy{When: "to cut it into lines all the same", Field: "Assume", Value: Text})
}
