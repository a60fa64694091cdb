package seqfile

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// WriterOptions are the settings of a [Writer]. The zero value writes an
// uncompressed file.
type WriterOptions struct {
	Compression Compression
	// Codec is [codec.Zlib] by default, as in Hadoop. It needs a Hadoop class.
	Codec    *codec.Codec
	Metadata map[string]string
	// SyncInterval is how many bytes come between sync markers, and so between the places where a
	// file can be split. The default is Hadoop's: 100 KiB as stored, or for BlockCompressed
	// 1,000,000 bytes before compression.
	SyncInterval int
}

// A Writer writes a SequenceFile of version 6, for Hadoop or for a test's fixtures. After its first
// error, the Writer writes nothing more.
type Writer[K, V any] struct {
	key    Writable[K]
	value  Writable[V]
	opts   WriterOptions
	out    *bufio.Writer
	mark   []byte
	err    error
	packed bytes.Buffer

	sinceSync int
	// The block so far. The other layouts use keys and values for one pair.
	pairs                                  int64
	keyLengths, keys, valueLengths, values []byte
}

// NewWriter returns a Writer that writes a file to w, in any of the three layouts. The caller must
// close the Writer. NewWriter fails if key or value lacks a Class or an Encode, or if the codec
// does not suit the layout or is not one of Hadoop's.
func NewWriter[K, V any](w io.Writer, key Writable[K], value Writable[V], opts WriterOptions) (*Writer[K, V], error) {
	h := &Header{Version: 6, KeyClass: key.Class, ValueClass: value.Class, Compression: opts.Compression, Metadata: opts.Metadata}
	switch c := cmp.Or(opts.Codec, codec.Zlib); {
	case key.Class == "" || value.Class == "" || key.Encode == nil || value.Encode == nil:
		return nil, errors.New("the key and the value each need a Class and an Encode")
	case opts.Compression == Uncompressed && opts.Codec == nil:
	case opts.Compression != RecordCompressed && opts.Compression != BlockCompressed:
		return nil, errors.New("a codec needs RecordCompressed or BlockCompressed")
	case c.NewWriter == nil || len(c.HadoopClasses) == 0:
		return nil, fmt.Errorf("codec %s is not one of Hadoop's; for Snappy and LZ4, use HadoopSnappy and HadoopLZ4", c)
	default:
		opts.Codec, h.CodecClass = c, c.HadoopClasses[0]
	}
	if opts.SyncInterval <= 0 {
		opts.SyncInterval = 100 << 10
		if opts.Compression == BlockCompressed {
			opts.SyncInterval = 1_000_000
		}
	}
	_, _ = rand.Read(h.Sync[:]) // never fails
	writer := &Writer[K, V]{key: key, value: value, opts: opts, out: bufio.NewWriter(w), mark: h.syncMark()}
	writer.write(h.append(nil))
	return writer, writer.err
}

// Append adds a pair.
func (w *Writer[K, V]) Append(key K, value V) error {
	if w.err != nil {
		return w.err
	}
	keysBefore, valuesBefore := len(w.keys), len(w.values)
	w.keys, w.values = w.key.Encode(w.keys, key), w.value.Encode(w.values, value)
	switch size := len(w.keys) + len(w.values); {
	case size > math.MaxInt32/2: // compression may add to it
		w.err = fmt.Errorf("%w: a pair of %d bytes does not fit a SequenceFile", inputformat.ErrTooLarge, size)
	case w.opts.Compression != BlockCompressed:
		w.writePair()
	default:
		w.keyLengths = appendVLong(w.keyLengths, int64(len(w.keys)-keysBefore))
		w.valueLengths = appendVLong(w.valueLengths, int64(len(w.values)-valuesBefore))
		w.pairs++
		if max(size, int(w.pairs)) >= w.opts.SyncInterval {
			w.writeBlock()
		}
	}
	return w.err
}

func (w *Writer[K, V]) writePair() {
	if w.sinceSync >= w.opts.SyncInterval {
		w.write(w.mark)
		w.sinceSync = 0
	}
	value := w.values
	if w.opts.Compression == RecordCompressed {
		value = w.compress(value)
	}
	lengths := binary.BigEndian.AppendUint32(w.out.AvailableBuffer(), uint32(len(w.keys)+len(value)))
	w.write(binary.BigEndian.AppendUint32(lengths, uint32(len(w.keys))), w.keys, value)
	w.keys, w.values = w.keys[:0], w.values[:0]
}

func (w *Writer[K, V]) writeBlock() {
	w.write(w.mark, appendVLong(nil, w.pairs))
	for _, part := range []*[]byte{&w.keyLengths, &w.keys, &w.valueLengths, &w.values} {
		packed := w.compress(*part)
		w.write(appendVLong(nil, int64(len(packed))), packed)
		*part = (*part)[:0]
	}
	w.pairs = 0
}

// compress returns bytes that are valid until the next call.
func (w *Writer[K, V]) compress(data []byte) []byte {
	w.packed.Reset()
	encoder, err := w.opts.Codec.NewWriter(&w.packed)
	if err == nil {
		_, err = encoder.Write(data)
		err = cmp.Or(err, encoder.Close())
	}
	w.err = cmp.Or(w.err, err)
	return w.packed.Bytes()
}

func (w *Writer[K, V]) write(pieces ...[]byte) {
	for _, piece := range pieces {
		w.sinceSync += len(piece)
		if w.err == nil {
			_, w.err = w.out.Write(piece)
		}
	}
}

// Close writes what is buffered. It does not close the underlying writer.
func (w *Writer[K, V]) Close() error {
	if w.pairs > 0 {
		w.writeBlock()
	}
	if w.err == nil {
		w.err = w.out.Flush()
	}
	err := w.err
	w.err = cmp.Or(err, fs.ErrClosed)
	return err
}
