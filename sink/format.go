package sink

// A Format is a kind of file that holds records of type T.
type Format[T any] interface {
	// Encoding returns how to write files of T. The files leave out the columns in partitionBy.
	// Encoding fails if the format cannot hold a T.
	Encoding(partitionBy []string, compression Compression) (Encoding[T], error)
}

// An Encoding writes a file as a header, some blocks and a footer. Its functions are called from many goroutines at once.
type Encoding[T any] struct {
	// Extension ends the names of the files, as ".csv" does.
	Extension string
	// Tag is the key of the struct tags that name the columns, such as "csv". It is empty for a
	// format without columns, which cannot be partitioned.
	Tag    string
	Header []byte
	// Append encodes record, appends it to rows, and returns the longer slice. It must keep no
	// reference to the record.
	Append func(rows []byte, record *T) ([]byte, error)

	// Pack, if set, turns rows from Append into one block of the file, and appends the block to b.
	// It may also return a note, which Footer gets. If Pack is nil, the rows are the file's text,
	// and the sink compresses that text as [Output.Compression] says.
	Pack func(b, rows []byte) (block, note []byte, err error)
	// Footer, if set, returns what follows the blocks of a file. There is at least one block.
	Footer func([]Block) ([]byte, error)
}

// A Block describes one result of [Encoding.Pack]: its offset in the file, and its note.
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
