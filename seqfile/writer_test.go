package seqfile_test

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/seqfile"
)

type written struct {
	data []byte
	text string
}

// everyKind writes each layout with each codec: small pairs, and one that
// is larger than Hadoop's buffers.
func everyKind(t *testing.T, codecs ...*codec.Codec) map[string]written {
	all := map[string]seqfile.WriterOptions{"plain": {Metadata: map[string]string{"a": "b"}}}
	for _, c := range codecs {
		all["record-"+c.Name] = seqfile.WriterOptions{Compression: seqfile.RecordCompressed, Codec: c}
		all["block-"+c.Name] = seqfile.WriterOptions{Compression: seqfile.BlockCompressed, Codec: c}
	}
	random := rand.New(rand.NewPCG(1, 1))
	large := make([]byte, 300_000)
	for i := range large {
		large[i] = 'a' + byte(random.IntN(26))
	}
	files := map[string]written{}
	for name, opts := range all {
		opts.SyncInterval = 700
		data, text := numbers(t, opts, 100)
		files[name] = written{data, text}
		data = write(t, seqfile.Text, seqfile.Null, opts, 2, func(int) (string, struct{}) { return "key", struct{}{} })
		files[name+"-null"] = written{data, "key\t(null)\nkey\t(null)\n"}
		data = write(t, seqfile.VInt, seqfile.Text, opts, 1, func(int) (int32, string) { return -300, string(large) })
		files[name+"-large"] = written{data, "-300\t" + string(large) + "\n"}
		data, _ = numbers(t, opts, 0)
		files[name+"-empty"] = written{data, ""}
	}
	return files
}

var hadoopCodecs = []*codec.Codec{codec.Zlib, codec.Gzip, codec.Bzip2, codec.HadoopSnappy, codec.HadoopLZ4}

func TestWeReadWhatWeWrite(t *testing.T) {
	for name, file := range everyKind(t, append(hadoopCodecs, codec.Zstd)...) {
		if got, err := cat(file.data, int64(len(file.data)/5)); got != file.text || err != nil {
			t.Errorf("%s: %d of %d bytes, %v", name, len(got), len(file.text), err)
		}
	}
}

// Hadoop reads zstd only through a native library, so that is left out.
func TestHadoopReadsWhatWeWrite(t *testing.T) {
	classpath := os.Getenv("SEQFILE_HADOOP_CLASSPATH")
	if classpath == "" {
		t.Skip("this needs Java, and Hadoop's jars in SEQFILE_HADOOP_CLASSPATH")
	}
	dir, files := t.TempDir(), everyKind(t, hadoopCodecs...)
	args := []string{"-cp", classpath, "testdata/Dump.java"}
	for name, file := range files {
		if args = append(args, filepath.Join(dir, name)); os.WriteFile(filepath.Join(dir, name), file.data, 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "java", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, file := range files {
		if got, err := os.ReadFile(filepath.Join(dir, name+".txt")); string(got) != file.text || err != nil {
			t.Errorf("%s: %d of %d bytes, %v", name, len(got), len(file.text), err)
		}
	}
}

func TestWriterErrors(t *testing.T) {
	for want, opts := range map[string]seqfile.WriterOptions{
		"HadoopSnappy":    {Compression: seqfile.BlockCompressed, Codec: codec.Snappy},
		"BlockCompressed": {Codec: codec.Gzip},
	} {
		if _, err := seqfile.NewWriter(io.Discard, seqfile.Null, seqfile.Null, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s named", err, want)
		}
	}

	r, pipe := io.Pipe()
	r.Close()
	w, _ := seqfile.NewWriter(pipe, seqfile.Null, seqfile.Null, seqfile.WriterOptions{})
	if err := w.Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed write gives %v", err)
	}
	w, _ = seqfile.NewWriter(io.Discard, seqfile.Null, seqfile.Null, seqfile.WriterOptions{})
	if err := errors.Join(w.Close(), w.Append(struct{}{}, struct{}{})); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("appending after Close gives %v", err)
	}
}
