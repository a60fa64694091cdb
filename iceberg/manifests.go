package iceberg

import (
	"context"
	"errors"
	"io"
	"iter"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

// A manifest is an entry of the manifest list.
type manifest struct {
	lib.ManifestFile
	object inputformat.Object
}

// manifests returns those of the snapshot that may concern a wanted row.
func (s *snapshot) manifests(ctx context.Context, p *pruner) (ofData, ofDeletes []manifest, _ error) {
	listed, err := s.manifestList(ctx)
	if err != nil {
		return nil, nil, err
	}
	return s.sift(listed, p)
}

func (s *snapshot) sift(listed []lib.ManifestFile, p *pruner) (ofData, ofDeletes []manifest, err error) {
	for _, file := range listed {
		m := manifest{file, inputformat.Object{Size: file.Length(), ETag: inputformat.AnyETag}}
		m.object.URL, err = s.urlOf(file.FilePath())
		isData := file.ManifestContent() == lib.ManifestContentData
		switch {
		case err != nil:
			return nil, nil, err
		case len(file.KeyMetadata()) > 0:
			return nil, nil, errEncrypted
		case file.Length() <= 0:
			return nil, nil, broken("the manifest %.300q has no length", file.FilePath())
		case s.specs[file.PartitionSpecID()] == nil:
			return nil, nil, broken("it lacks its partition spec %d", file.PartitionSpecID())
		case !p.admitsManifest(file):
			for i := int32(0); isData && i < min(file.AddedDataFiles()+file.ExistingDataFiles(), maxCounted); i++ {
				p.LeftOut()
			}
		case isData:
			ofData = append(ofData, m)
		default:
			ofDeletes = append(ofDeletes, m)
		}
	}
	return ofData, ofDeletes, nil
}

// maxCounted is far more files than a manifest has.
const maxCounted = 1 << 20

// malformed blames a file for an error of the library, unless a request has failed.
func malformed(what string, err error) error {
	if err == nil || errors.As(err, new(*inputformat.Error)) {
		return err
	}
	return broken("%s cannot be read: %.300v", what, err)
}

type entries = iter.Seq2[inputformat.Located[lib.ManifestEntry], error]

// entries yields those that are live in some manifests. Their statistics are left out unless they are wanted.
func (s *snapshot) entries(ctx context.Context, manifests []manifest, withStatistics bool) entries {
	format := entryFormat{map[string]lib.ManifestFile{}, lib.ManifestEntryProjection{IncludePruningStats: withStatistics}}
	var objects []inputformat.Object
	for _, m := range manifests {
		format.files[m.object.URL], objects = m.ManifestFile, append(objects, m.object)
	}
	return table.Read(ctx, s.lake, format, objects...)
}

// entryFormat has the library decode manifests, which are thus fetched ahead as any objects are.
type entryFormat struct {
	files      map[string]lib.ManifestFile // by URL
	projection lib.ManifestEntryProjection
}

func (entryFormat) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Whole, Resizes: true}
}

func (f entryFormat) Open(src *inputformat.Source) (inputformat.Decoder[lib.ManifestEntry], error) {
	file := f.files[src.Object.URL]
	r, err := lib.NewManifestReaderWithProjection(file, src.Reader(), f.projection)
	if err != nil {
		return nil, malformed("a manifest", err)
	}
	d := &entryDecoder{ManifestReader: r}
	if src.Object.ETag != inputformat.AnyETag { // its length is not the list's: it was rewritten, or cut short
		d.due = max(1, int64(file.AddedDataFiles())+int64(file.ExistingDataFiles())+int64(file.DeletedDataFiles()))
	}
	return d, nil
}

type entryDecoder struct {
	*lib.ManifestReader
	due int64 // entries that must yet come
}

func (d *entryDecoder) Next(entry *lib.ManifestEntry) (_ int64, err error) {
	for {
		*entry, err = d.ReadEntry()
		switch {
		case err == io.EOF && d.due > 0:
			return -1, broken("a manifest is cut short")
		case err == io.EOF:
			return 0, err
		case err != nil:
			return -1, malformed("a manifest", err)
		}
		d.due--
		if (*entry).Status() != lib.EntryStatusDELETED {
			return 0, nil
		}
	}
}
