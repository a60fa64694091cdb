package iceberg

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/twmb/avro/ocf"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// manifestList returns all the manifests of the snapshot.
func (s *snapshot) manifestList(ctx context.Context) ([]*manifest, error) {
	if s.entry == nil {
		return nil, nil
	}
	listed, err := s.manifestsOf(ctx, s.entry)
	if err == nil && s.isCutShort(ctx, listed) {
		err = broken("its manifest list %.300q is cut short: it has fewer files than the snapshot's summary", s.entry.ManifestList)
	}
	return listed, err
}

func (s *snapshot) manifestsOf(ctx context.Context, of *snapshotEntry) (listed []*manifest, _ error) {
	switch {
	case of.ManifestList == "" && of.Manifests == nil:
		return nil, broken("its snapshot %d has no manifest list", of.ID)
	case of.ManifestList == "":
		return s.unlisted(ctx, of)
	}
	o, err := s.settle(ctx, s.lake, s.location, of.ManifestList)
	if err != nil {
		return nil, fmt.Errorf("the manifest list of the Iceberg table: %w", err)
	}
	if o.Size == 0 {
		return nil, table.At(o.URL, broken("the manifest list is empty"))
	}
	for m, err := range table.Read(ctx, s.lake, listFormat, o) {
		if err != nil {
			return nil, malformed("the manifest list", err)
		}
		listed = append(listed, m.Record)
	}
	return listed, nil
}

// listFormat goes by way of rows, since a struct would take a directory such as content=video/ for a field that version 1 lacks.
var listFormat = inputformat.Map(avro.Rows{}, func(row *tabular.Row, m **manifest) error {
	names := make([]string, len(row.Names))
	for i, name := range row.Names { // Java long had added_data_files_count for added_files_count
		names[i] = strings.Replace(name, "_data_files_", "_files_", 1)
	}
	if err := (tabular.StructOptions{Tag: "avro"}).Assign(reflect.ValueOf(m).Elem(), tabular.Row{Names: names, Values: row.Values}); err != nil {
		return fmt.Errorf("%w: %s", inputformat.ErrCorrupt, err.Error())
	}
	return nil
})

// isCutShort finds a cut between two blocks, which Avro cannot show. The totals in a summary are
// running ones, and stay wrong once a writer has miscounted. So only a new shortfall is evidence.
func (s *snapshot) isCutShort(ctx context.Context, listed []*manifest) bool {
	short := shortfall(s.entry, listed)
	switch {
	case short <= 0, s.entry.Summary.Duplicates != "": // which are counted only once
		return false
	case s.entry.ParentID == nil, len(listed) == 0:
		return true
	case s.history[*s.entry.ParentID] == nil:
		return false
	}
	parent := s.history[*s.entry.ParentID]
	before, err := s.manifestsOf(ctx, parent)
	return err == nil && short > shortfall(parent, before)
}

// shortfall returns by how many files a manifest list falls short of its snapshot's totals.
func shortfall(of *snapshotEntry, listed []*manifest) int64 {
	short := number(of.Summary.DataFiles) + number(of.Summary.DeleteFiles)
	for _, m := range listed {
		if !m.hasCounts() {
			return 0
		}
		short -= m.liveFiles()
	}
	return short
}

// number returns a figure of a summary, or 0 if there is none.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// unlisted is for version 1, where a snapshot may name its manifests itself.
func (s *snapshot) unlisted(ctx context.Context, of *snapshotEntry) (listed []*manifest, _ error) {
	for _, path := range of.Manifests {
		o, err := s.settle(ctx, s.lake, s.location, path)
		if err != nil {
			return nil, err
		}
		spec, err := specOf(ctx, s.lake, o)
		if err != nil {
			return nil, err
		}
		listed = append(listed, &manifest{Path: path, Length: o.Size, SpecID: spec, SnapshotID: of.ID})
	}
	return listed, nil
}

// specOf returns the id of the partition spec in a manifest's header. The oldest have none, and only the spec 0.
func specOf(ctx context.Context, lake table.Lake, o inputformat.Object) (int32, error) {
	r := inputformat.NewRangeReader(ctx, lake.Store, o, inputformat.Tuning{})
	defer r.Close()
	header, err := ocf.NewReader(r)
	if errors.As(err, new(*inputformat.Error)) { // a request has failed
		return 0, err
	} else if err != nil {
		return 0, table.At(o.URL, broken("a manifest cannot be read: %.300v", err))
	}
	defer header.Close()
	return int32(number(string(header.Metadata()["partition-spec-id"]))), nil
}
