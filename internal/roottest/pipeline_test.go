package roottest_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/text"
)

// piped is a format of lines in upper case, by way of a pipeline. Those that it does not decode stay as they are.
type piped struct {
	inputformat.Format[text.View]
	weight   int64
	onCut    func(line []byte)
	onDecode func(line []byte)
}

func pipedLines() piped {
	return piped{Format: text.Views{}, onCut: func([]byte) {}, onDecode: func([]byte) {}}
}

func (f piped) Open(src *inputformat.Source) (inputformat.Decoder[text.View], error) {
	lines, err := f.Format.Open(src)
	if err != nil {
		return nil, err
	}
	cut := func(frame *inputformat.Frame) (err error) {
		var line text.View
		frame.Anchor, err = lines.Next(&line)
		frame.Bytes, frame.Weight = line.Bytes, f.weight
		f.onCut(line.Bytes)
		return err
	}
	decode := func(pieces []inputformat.Piece[[]byte]) {
		for i, p := range pieces {
			f.onDecode(p.Bytes)
			pieces[i].Record, pieces[i].Done = bytes.ToUpper(p.Bytes), true
		}
	}
	return pipedDecoder{lines, inputformat.NewPipeline(src, cut, func() func([]inputformat.Piece[[]byte]) { return decode })}, nil
}

type pipedDecoder struct {
	lines    inputformat.Decoder[text.View]
	pipeline *inputformat.Pipeline[[]byte]
}

func (d pipedDecoder) Next(line *text.View) (int64, error) {
	piece, err := d.pipeline.Next()
	line.Bytes = piece.Bytes
	if piece.Done {
		line.Bytes = piece.Record
	}
	return piece.Anchor, err
}

func (d pipedDecoder) Close() error {
	d.pipeline.Stop()
	return d.lines.Close()
}

// readPiped checks the lines up to any error, and counts them and those that were decoded.
func readPiped(t *testing.T, f piped, want []string, adjust func(*inputformat.Input[text.View])) (n, decoded int, _ error) {
	t.Helper()
	in := sample.Input[text.View](f, "a", []byte(strings.Join(want, "\n")))
	in.Workers, in.ChunkSize = 4, 100_000
	if adjust != nil {
		adjust(in)
	}
	for line, err := range in.Records(t.Context()) {
		if err != nil {
			return n, decoded, err
		}
		if !strings.EqualFold(string(line.Bytes), want[n]) {
			t.Fatalf("line %d is %.50q", n, line.Bytes)
		}
		if string(line.Bytes) != want[n] {
			decoded++
		}
		n++
	}
	return n, decoded, nil
}

func TestBatchesAreDecodedAtTheSameTime(t *testing.T) {
	lines, _ := numbered("a", 20_000)
	var arrived atomic.Int64
	var both sync.WaitGroup
	both.Add(2)
	f := pipedLines()
	f.onDecode = func([]byte) {
		if arrived.Add(1) <= 2 {
			both.Done()
			both.Wait()
		}
	}
	if n, decoded, err := readPiped(t, f, lines, nil); n != len(lines) || decoded < n*9/10 || err != nil {
		t.Errorf("%d of %d were decoded; %v", decoded, n, err)
	}
}

func TestFramesLargerThanABatch(t *testing.T) {
	lines := strings.Fields(strings.Repeat(strings.Repeat("x", 400_000)+" y ", 10))
	for memory, want := range map[int64]int{256 << 20: len(lines) - 1, 1: 0} {
		f := pipedLines()
		if memory == 1 {
			f.weight = 3 << 20 // more than a quarter of the least share
		}
		n, decoded, err := readPiped(t, f, lines, func(in *inputformat.Input[text.View]) { in.Memory = memory })
		if n != len(lines) || decoded != want || err != nil {
			t.Errorf("a budget of %d: %d of %d were decoded; %v", memory, decoded, n, err)
		}
	}
}

func TestAPipelineStaysWithinTheBudget(t *testing.T) {
	const memory, weight = 32 << 20, 10_000
	lines, data := numbered("a", 100_000)
	var cut atomic.Int64
	f := pipedLines()
	f.weight, f.onCut = weight, func([]byte) { cut.Add(1) }
	in := sample.Input[text.View](f, "a", data)
	in.Workers, in.Memory = 64, memory
	var delivered, most int64
	for _, err := range in.Records(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		delivered++
		most = max(most, (cut.Load()-delivered)*weight)
	}
	if delivered != int64(len(lines)) || most == 0 || most > memory/2 {
		t.Errorf("%d records, and %d bytes under way", delivered, most)
	}
}

func TestPanicsInAPipeline(t *testing.T) {
	lines, _ := numbered("a", 20_000)
	panicky := func(line []byte) {
		if string(line) == lines[15_000] {
			panic("oops")
		}
	}
	f := pipedLines()
	f.onDecode = panicky
	if n, _, err := readPiped(t, f, lines, nil); n != len(lines) || err != nil {
		t.Errorf("in decode: %d lines, %v", n, err)
	}
	f = pipedLines()
	f.onCut = panicky
	if n, _, err := readPiped(t, f, lines, nil); n != 15_000 || !strings.Contains(fmt.Sprint(err), "panic: oops") {
		t.Errorf("in cut: %d lines, %v", n, err)
	}
}

// inventive takes a failed read for a line.
type inventive struct{ text.Views }

type inventiveDecoder struct{ inputformat.Decoder[text.View] }

func (f inventive) Open(src *inputformat.Source) (inputformat.Decoder[text.View], error) {
	d, err := f.Views.Open(src)
	return inventiveDecoder{d}, err
}

func (d inventiveDecoder) Next(line *text.View) (int64, error) {
	anchor, err := d.Decoder.Next(line)
	if err != nil {
		line.Bytes = []byte("made up")
	}
	return anchor, nil
}

func TestAFailedReadComesInItsTurn(t *testing.T) {
	const at = 400_000
	lines, data := numbered("a", 20_000)
	plain, nested, ofInventive := pipedLines(), pipedLines(), pipedLines()
	nested.Format, ofInventive.Format = plain, inventive{}
	for name, f := range map[string]piped{"plain": plain, "nested": nested, "inventive": ofInventive} {
		n, _, err := readPiped(t, f, lines, func(in *inputformat.Input[text.View]) { in.Store = cutOff{in.Store, at} })
		if want := bytes.Count(data[:at], []byte("\n")); n != want || !errors.Is(err, inputformat.ErrDenied) {
			t.Errorf("%s: %d of %d lines, %v", name, n, want, err)
		}
	}
}

func TestATaskThatEndsItsGoroutineFailsTheRead(t *testing.T) {
	lines, _ := numbered("a", 20_000)
	exits := func(line []byte) {
		if string(line) == lines[15_000] {
			runtime.Goexit()
		}
	}
	inCut, inDecode := pipedLines(), pipedLines()
	inCut.onCut, inDecode.onDecode = exits, exits
	for _, f := range []piped{inCut, inDecode} {
		if _, _, err := readPiped(t, f, lines, nil); !strings.Contains(fmt.Sprint(err), "ended its goroutine") {
			t.Errorf("got %v", err)
		}
	}
}

func TestBatchesAreDeliveredWhileALaterCutWaits(t *testing.T) {
	const waitsAt, batch = 90_000, 10_000 // lines; the second is more than a batch holds
	lines, data := numbered("a", 100_000)
	isDelivered := make(chan struct{})
	f := pipedLines()
	f.onCut = func(line []byte) {
		if string(line) == lines[waitsAt] {
			<-isDelivered
		}
	}
	in := sample.Input[text.View](f, "a", data)
	in.Workers = 8
	n := 0
	for _, err := range in.Records(t.Context()) {
		n++
		if err != nil || n == waitsAt-batch {
			close(isDelivered)
		}
	}
	if n != len(lines) {
		t.Errorf("%d lines", n)
	}
}
