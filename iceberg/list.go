package iceberg

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

// manifestList returns all the manifests of the snapshot.
func (s *snapshot) manifestList(ctx context.Context) ([]lib.ManifestFile, error) {
	switch {
	case s.entry == nil:
		return nil, nil
	case s.entry.ManifestList == "" && s.entry.Manifests == nil:
		return nil, broken("its snapshot %d has no manifest list", s.entry.ID)
	case s.entry.ManifestList == "":
		return s.unlisted(ctx)
	}
	files, err := s.readList(ctx, s.entry)
	if err == nil && s.isCutShort(ctx, files) {
		err = broken("its manifest list %.300q is cut short: it has fewer files than the snapshot's summary", s.entry.ManifestList)
	}
	return files, err
}

func (s *snapshot) readList(ctx context.Context, of *snapshotEntry) ([]lib.ManifestFile, error) {
	o, err := s.settle(ctx, s.lake, s.location, of.ManifestList)
	if err != nil {
		return nil, fmt.Errorf("the manifest list of the Iceberg table: %w", err)
	}
	r := inputformat.NewRangeReader(ctx, s.lake.Store, o, inputformat.Tuning{})
	defer r.Close()
	files, err := lib.ReadManifestList(r)
	return files, table.At(o.URL, malformed("the manifest list", err))
}

// isCutShort finds a cut between two blocks, which Avro cannot show. The totals in a summary are
// running ones, and stay wrong once a writer has miscounted. So only a new shortfall is evidence.
func (s *snapshot) isCutShort(ctx context.Context, files []lib.ManifestFile) bool {
	short := shortfall(s.entry, files)
	switch {
	case short <= 0, s.entry.Summary.Duplicates != "": // which are counted only once
		return false
	case s.entry.ParentID == nil, len(files) == 0:
		return true
	case s.history[*s.entry.ParentID] == nil:
		return false
	}
	parent := s.history[*s.entry.ParentID]
	before, err := s.readList(ctx, parent)
	return err == nil && short > shortfall(parent, before)
}

// shortfall returns by how many files a manifest list falls short of its snapshot's totals.
func shortfall(of *snapshotEntry, files []lib.ManifestFile) int64 {
	dataFiles, _ := strconv.ParseInt(of.Summary.DataFiles, 10, 64) // or none
	deleteFiles, _ := strconv.ParseInt(of.Summary.DeleteFiles, 10, 64)
	short := dataFiles + deleteFiles
	for _, f := range files {
		if f.AddedDataFiles() < 0 || f.ExistingDataFiles() < 0 || f.Version() == 1 && f.AddedDataFiles()+f.ExistingDataFiles()+f.DeletedDataFiles() == 0 {
			return 0 // it has no counts
		}
		short -= int64(f.AddedDataFiles()) + int64(f.ExistingDataFiles())
	}
	return short
}

// unlisted is for version 1, where a snapshot may name its manifests itself.
func (s *snapshot) unlisted(ctx context.Context) (files []lib.ManifestFile, _ error) {
	for _, path := range s.entry.Manifests {
		o, err := s.settle(ctx, s.lake, s.location, path)
		if err != nil {
			return nil, err
		}
		r := inputformat.NewRangeReader(ctx, s.lake.Store, o, inputformat.Tuning{})
		header, err := lib.NewManifestReader(lib.NewManifestFile(1, path, o.Size, 0, s.entry.ID).Build(), r)
		var spec int
		if err == nil {
			spec, _ = header.PartitionSpecID() // the oldest have none, and only one spec
			err = header.Close()
		}
		if err := errors.Join(malformed("a manifest", err), r.Close()); err != nil {
			return nil, table.At(o.URL, err)
		}
		files = append(files, lib.NewManifestFile(1, path, o.Size, int32(spec), s.entry.ID).Build())
	}
	return files, nil
}
