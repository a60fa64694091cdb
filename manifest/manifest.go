// Package manifest takes an input's objects from files that name them:
//
//	in, err := s3input.New(ctx, csv.Redshift("id", "name"))
//	in.Manifest = manifest.Files("s3://lake/unload/manifest")
//
// A manifest's text shows which kind it is. A manifest may be compressed.
//
//	Manifest                Written by                      Each object costs
//	a URL on each line      Hive, as symlink.txt, or you    a HEAD
//	manifest                Redshift's UNLOAD               a HEAD
//	manifest-summary.json   DynamoDB's export               a HEAD
//	manifest-files.json     DynamoDB's export               a HEAD
//	manifest.json           S3 Inventory                    nothing
//
// Directories also cost a LIST, so that the files of a table can be refused. A DynamoDB export may
// be full or incremental, and a copy of an export reads the copy's own files.
//
// The keys in a manifest are literal. An object that is named twice is read once. A missing object
// is an error, even if Redshift's "mandatory" is false. The input's filters apply to the objects.
// Objects with hidden names are read, except from an inventory.
//
// # S3 Inventory
//
// An inventory, in CSV, ORC or Parquet, stands for a listing of its bucket, in any order. It is
// streamed, so with sizes and ETags it may have any number of keys. Give one inventory for each
// bucket, and no other manifest beside the inventories.
//
//   - Have the inventory include the size and the ETag. Without them, each object costs a HEAD. A
//     filter by time also needs the date of last modification.
//   - Hidden names, folder markers and side files are left out, as in a listing. So are old
//     versions and delete markers. A filter's path starts at the bucket.
//   - An inventory is a day or a week old, and newer objects are not read. An object that has
//     changed since is [inputformat.ErrChanged], even with s3input's PinVersions. An object that
//     has been deleted since is [inputformat.ErrNotFound].
//   - An inventory does not say which archived objects are restored, so [inputformat.ErrArchived]
//     comes from the read and not from planning.
//   - A marker of uncommitted files, such as _delta_log/, fails the listing when the inventory
//     reaches it, unless a filter prunes the marker's directory.
//
// To read the inventory's own rows, give its hive/dt=…/symlink.txt as the manifest.
package manifest

import (
	"context"
	"fmt"
	"iter"

	"github.com/inputformat/inputformat"
)

// Files returns a manifest of all the objects that the files at paths name. As in
// [inputformat.Input], a path may be a glob or a directory. Such a directory must hold only
// manifests. Files makes no request, so errors come when the input is listed.
//
// Only a local manifest can name local files. A relative path in it starts at the manifest's
// directory.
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
