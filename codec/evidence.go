package codec

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/zlib"

	"github.com/inputformat/inputformat"
)

// This file tells deflate from text. Raw deflate has no signature, and zlib's
// header is two bytes that also begin text, such as "x^", "HK" and "80".

// isZlib needs no help from the name. Nearly all text fails at the header.
func isZlib(head []byte) bool {
	if len(head) <= 2 || !mayBeginZlib(head) {
		return false
	}
	isNoise := oddControls(head) >= 4
	return isNoise || beginsStoredBlock(head[2:]) || inflates(decoding(newZlibReader).fromTop, head)
}

// mayBeZlib is evidence enough under a name that says zlib.
func mayBeZlib(head []byte) bool {
	if len(head) <= 2 {
		return cutFrom("x\x01", "x\x5e", "x\x9c", "x\xda")(head)
	}
	return mayBeginZlib(head) && (head[1] == 1 || !utf8.Valid(head))
}

// isRawDeflate is evidence enough under a name that says zlib, which .NET's
// users also give to raw deflate.
func isRawDeflate(head []byte) bool {
	if len(head) == 0 || mayBeginZlib(head) {
		return false
	}
	// A stream so short that it may be UTF-8 ends with at least seven zero bits.
	isText := isUTF8(head) && head[len(head)-1] > 1
	return beginsStoredBlock(head) || !isText && inflates(decoding(newRawDeflateReader).fromTop, head)
}

// mayBeRawDeflate is evidence enough under a name that says raw deflate.
func mayBeRawDeflate(head []byte) bool {
	// The start of a stream can be too short to show that it is binary.
	isShort := len(head) < 16 || len(head) < 256 && !isUTF8(head)
	mayBeCut := isShort && !bytes.HasSuffix(head, []byte("\n"))
	return mayBeCut || isRawDeflate(head)
}

// beginsStoredBlock looks for the header of a block that is not compressed: its
// type, its length, and that length inverted.
func beginsStoredBlock(data []byte) bool {
	return len(data) >= 5 && data[0] <= 1 && data[1] == ^data[3] && data[2] == ^data[4]
}

// inflates reports whether head decodes in a way that text does not. Short or
// repetitive text can last to its end without a fault, so that is not enough.
func inflates(newReader func(io.Reader, Budget) (io.ReadCloser, error), head []byte) bool {
	decoder, err := newReader(bytes.NewReader(head), nil)
	if err != nil {
		return false
	}
	defer decoder.Close()
	size, err := io.Copy(io.Discard, decoder)
	if err == nil {
		return true
	}
	isWellFormed := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, zlib.ErrChecksum) || errors.Is(err, errAfter)
	expands := size > 2*inputformat.HeadSize && !isUTF8(head)
	return isWellFormed && size > 0 && (expands || oddControls(head) > 0)
}

// oddControls counts the different control characters in head that text has no
// use for, unless head is UTF-8. Those left out are separators and escapes, or
// what remains of quotes and dashes that have lost their upper byte.
func oddControls(head []byte) (count int) {
	if isUTF8(head) {
		return 0
	}
	for _, control := range []byte("\x0e\x0f\x10\x11\x12\x15\x16\x17") {
		if bytes.IndexByte(head, control) >= 0 {
			count++
		}
	}
	return count
}

// isUTF8 allows for a last character that the end of head has cut.
func isUTF8(head []byte) bool {
	for end := len(head); end >= 0 && end > len(head)-utf8.UTFMax; end-- {
		if !utf8.FullRune(head[end:]) && utf8.Valid(head[:end]) {
			return true
		}
	}
	return false
}
