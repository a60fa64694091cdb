// Package manifest takes an input's objects from files that name them:
//
//	in, err := s3input.New(ctx, csv.Redshift("id", "name"))
//	in.Manifest = manifest.Files("s3://lake/unload/manifest")
//
// Each file's text shows its kind. It may be compressed.
//
//	a URL on each line                         Hive's symlink.txt, or your own
//	manifest                                   Redshift's UNLOAD
//	manifest-summary.json, manifest-files.json DynamoDB's export
//	manifest.json                              S3 Inventory, in CSV or Parquet
//
// An inventory stands for a listing of its bucket: it gives the current objects, and if it
// has their sizes and ETags, none costs a request. The others' objects are looked up.
package manifest

import (
	"context"
	"fmt"
	"iter"

	"github.com/inputformat/inputformat"
)

// Files returns the manifest that is all the files under some paths. These are as
// for [inputformat.Input], so they may be directories and globs.
//
// Only a local manifest can name local files, also by paths relative to itself.
func Files(paths ...string) inputformat.Manifest {
	return func(ctx context.Context, store inputformat.Store, t inputformat.Tuning) iter.Seq2[inputformat.Object, error] {
		t.Memory, t.ChunkSize = t.Memory/8, 0 // it comes on top of the input's budget
		return func(yield func(inputformat.Object, error) bool) {
			r := reader{store: store, tuning: t, yield: yield}
			if err := r.read(ctx, paths); err != nil {
				yield(inputformat.Object{}, err)
			}
		}
	}
}

// A reader yields the objects of some manifests.
type reader struct {
	store  inputformat.Store
	tuning inputformat.Tuning
	yield  func(inputformat.Object, error) bool

	isStopped, hasNamed bool
	inventories         []*inventory
}

// read leaves inventories to the end. Nothing remembers their objects, so they must not overlap.
func (r *reader) read(ctx context.Context, paths []string) error {
	if err := r.readEntries(ctx, paths); err != nil || r.isStopped {
		return err
	}
	buckets := map[string]bool{}
	for _, i := range r.inventories {
		if r.hasNamed || buckets[i.SourceBucket] {
			err := fmt.Errorf("%w: another manifest may name the objects of this inventory too; give one inventory for each bucket, and nothing else", inputformat.ErrUnsupported)
			return &inputformat.Error{URL: i.url, Offset: -1, Err: err}
		}
		buckets[i.SourceBucket] = true
	}
	for _, i := range r.inventories {
		if err := r.readInventory(ctx, i); err != nil || r.isStopped {
			return err
		}
	}
	return nil
}

func (r *reader) readEntries(ctx context.Context, paths []string) error {
	// Raw, because a table may well hold its own manifest.
	in := &inputformat.Input[entry]{Store: r.store, Format: entries{}, Paths: paths, Raw: true, Tuning: r.tuning}
	in.Memory = min(in.Memory, 8<<20)
	for e, err := range in.Records(ctx) {
		switch {
		case err != nil:
		case e.inventory != nil:
			r.inventories = append(r.inventories, e.inventory)
		case e.isManifest:
			err = r.readEntries(ctx, []string{inputformat.Escape(e.url)})
		default:
			r.hasNamed = true
			r.emit(inputformat.Object{URL: e.url, Named: true})
		}
		if err != nil || r.isStopped {
			return err
		}
	}
	return nil
}

func (r *reader) emit(o inputformat.Object) { r.isStopped = !r.yield(o, nil) }
