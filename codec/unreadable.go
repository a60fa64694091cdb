package codec

import "github.com/inputformat/inputformat/internal/magic"

// unreadable are the formats that we know only well enough to refuse them.
// Those whose signature is printable also need binary data after it.
var unreadable = []*Codec{
	{
		Name: "LZO", Extensions: []string{".lzo", ".lzo_deflate"}, Signature: startsWith("\x89LZO\x00"),
		HadoopClasses: []string{"com.hadoop.compression.lzo.LzoCodec", "com.hadoop.compression.lzo.LzopCodec", hadoopPackage + "LzoCodec"},
	},
	{Name: "Brotli", Extensions: []string{".br"}},
	{Name: "LZMA", Extensions: []string{".lzma"}},
	{Name: "lzip", Signature: binaryWith("LZIP\x01")},
	{Name: "compress (.Z)", Signature: startsWith("\x1f\x9d")},
	{Name: "lz4-java's block format", Signature: binaryWith("LZ4Block")},

	{Name: "a zip archive", Signature: magic.Zip},
	{Name: "a 7z archive", Signature: startsWith("7z\xbc\xaf\x27\x1c")},
	{Name: "a RAR archive", Signature: startsWith("Rar!\x1a\x07")},
	{Name: "a tar archive", Signature: magic.Tar},

	{Name: "a SequenceFile", Signature: magic.SequenceFile},
	{Name: "a Parquet file", Signature: magic.Parquet},
	{Name: "an Avro file", Signature: magic.Avro},
	{Name: "an ORC file", Signature: magic.ORC},
	{Name: "UTF-32", Signature: startsWith("\xff\xfe\x00\x00", "\x00\x00\xfe\xff")},
	{Name: "an RCFile", Signature: binaryWith("RCF\x01")},
	{Name: "an Arrow file", Signature: startsWith("ARROW1\x00\x00")},
	{Name: "a SQLite database", Signature: startsWith("SQLite format 3\x00")},
	{Name: "an Office document", Signature: startsWith("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")},
}

func binaryWith(signature string) func([]byte) bool {
	return func(head []byte) bool { return hasAt(head, 0, signature) && magic.Binary(head) }
}
