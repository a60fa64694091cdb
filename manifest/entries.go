package manifest

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// An entry is a URL in a manifest, or else all of an inventory's.
type entry struct {
	url        string
	isManifest bool // the URL is that of another
	inventory  *inventory
}

// entries is the format of manifests.
type entries struct{}

func (entries) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Whole, Settings: "manifest"}
}

var checksum = regexp.MustCompile(`/manifest(-summary|-files)?\.(md5|checksum)$`)

func (entries) Open(src *inputformat.Source) (inputformat.Decoder[entry], error) {
	url := src.Object.URL
	if checksum.MatchString(url) {
		return nothing{}, nil
	}
	top, err := topOf(src)
	has := func(field string) bool { return bytes.Contains(top, []byte(`"`+field+`"`)) }
	switch {
	case err != nil:
		return nil, err
	case !bytes.HasPrefix(bytes.TrimSpace(top), []byte("{")):
		lines, err := text.Lines{}.Open(src)
		return lineDecoder{lines, url}, err
	case has("sourceBucket"):
		return inventoryAt(url).Open(src)
	case has("dataFileS3Key"):
		return exportedFiles(url).Open(src)
	case has("exportArn"):
		return exportSummary(url).Open(src)
	case has("entries"):
		return redshift(url).Open(src)
	}
	return nil, fmt.Errorf("%w: a manifest in JSON must be Redshift's manifest, DynamoDB's manifest-summary.json or S3 Inventory's manifest.json", inputformat.ErrUnsupported)
}

func topOf(src *inputformat.Source) ([]byte, error) {
	top, err := textio.OpenTop(src, codec.Set{})
	if err != nil {
		return nil, err
	}
	defer top.Close()
	head, _, err := top.Sample(inputformat.HeadSize / 2)
	return bytes.Clone(head), err
}

func redshift(manifest string) inputformat.Format[entry] {
	type file struct{ URL string }
	return inputformat.Map(jsonl.Values[file]{Field: "entries"}, func(f *file, e *entry) (err error) {
		e.url, err = resolve(manifest, f.URL)
		return err
	})
}

type lineDecoder struct {
	inputformat.Decoder[text.Line]
	manifest string
}

func (d lineDecoder) Next(e *entry) (anchor int64, err error) {
	var line text.Line
	for err == nil && strings.TrimSpace(line.Text) == "" {
		anchor, err = d.Decoder.Next(&line)
	}
	if err == nil {
		*e = entry{}
		e.url, err = resolve(d.manifest, line.Text)
	}
	return anchor, err
}

type nothing struct{}

func (nothing) Next(*entry) (int64, error) { return 0, io.EOF }
func (nothing) Close() error               { return nil }

func resolve(manifest, entry string) (string, error) {
	file, isFile := strings.CutPrefix(entry, "file:") // Hadoop writes one slash after it
	scheme, _, isURL := strings.Cut(entry, "://")
	from, isLocal := strings.CutPrefix(manifest, local.Scheme)
	switch {
	case isURL && !strings.EqualFold(scheme, "file") && !strings.ContainsAny(scheme, " \t\"',"):
		return entry, nil
	case isURL && !isFile, !isLocal, entry == "":
		return "", fmt.Errorf("%w: the manifest's entry %.200q is not a URL such as s3://bucket/key", inputformat.ErrUnsupported, entry)
	case path.IsAbs(file):
		return local.Scheme + path.Clean(file), nil
	}
	return local.Scheme + path.Join(path.Dir(from), file), nil
}
