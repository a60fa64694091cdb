package sink

// A Format is a kind of file that holds records of type T.
type Format[T any] interface {
	// Encoding returns how to write files that leave out some columns. It fails if the format cannot hold a T.
	Encoding(partitionBy []string, compression Compression) (Encoding[T], error)
}

// An Encoding writes a file as a header, some blocks and a footer. Its functions are called from many goroutines at once.
type Encoding[T any] struct {
	// Extension ends the names of the files, as ".csv" does.
	Extension string
	// Tag is the key of the struct tags that name the columns. It is empty if there are no columns to partition by.
	Tag    string
	Header []byte
	// Append appends a record to some rows. It must keep nothing of the record.
	Append func(rows []byte, record *T) ([]byte, error)

	// Pack, if set, appends a block that holds some rows, and may return a note for Footer. If Pack is nil, the
	// rows are the file's text, and the sink compresses that as the output asks.
	Pack func(b, rows []byte) (block, note []byte, err error)
	// Footer, if set, returns what follows the blocks of a file. There is at least one block.
	Footer func([]Block) ([]byte, error)
}

// A Block is a result of [Encoding.Pack], at its place in a file.
type Block struct {
	Offset int64
	Note   []byte
}

// Compression names a codec. The empty name is the format's default.
type Compression string

// The codecs. A file of text has the codec's extension too, as in .jsonl.gz.
const (
	None Compression = "none"
	Gzip Compression = "gzip"
	Zstd Compression = "zstd"
)
