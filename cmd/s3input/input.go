package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/s3input"
)

// input checks the arguments and builds from them all but the store.
func (v verb[T]) input(o *options, cmd *cobra.Command, paths []string) (*inputformat.Input[T], error) {
	more, err := applyHadoop(cmd.Flags(), o.hadoop)
	if err != nil {
		return nil, err
	}
	if err := o.checkCatalog(append(paths, more...)); err != nil {
		return nil, err
	}
	in := &inputformat.Input[T]{
		Paths: append(paths, more...), Shallow: !o.recursive, Hidden: o.hidden, Raw: o.raw, Tuning: o.tuning,
		SplitSize: o.splitSize, MinSplitSize: o.minSplit, MaxSplitSize: o.maxSplit, Unpacked: !o.pack,
	}
	for _, kind := range o.skip {
		if !slices.Contains(skipKinds, kind) {
			return nil, fmt.Errorf("--skip takes corrupt, missing and archived, not %q", kind)
		}
	}
	in.Skip = inputformat.Skip{
		Corrupt: slices.Contains(o.skip, "corrupt"), Missing: slices.Contains(o.skip, "missing"), Archived: slices.Contains(o.skip, "archived"),
	}
	if o.sampleRows > 0 {
		in.ChunkSize = sampleRequest(o.sampleRows)
	}
	in.Shard, err = parseShard(o.shard, cmd.Flags().Changed("shard"))
	if err != nil {
		return nil, err
	}
	in.Filters, err = o.filters()
	if err != nil {
		return nil, err
	}
	o.style = o.styleFor(cmd.OutOrStdout())
	formats, err := o.formats(cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	all := v.format(formats)
	all.Codecs = formats.codecs
	if v.browses && in.Shallow && o.name == "auto" && o.tableFlag() == "" && len(o.where) == 0 {
		all.Delta, all.Iceberg = nil, nil // so a table shows as the directory that it is
	}
	in.Format, err = chooseFormat(&o.formatOptions, all)
	if err != nil {
		return nil, err
	}
	if len(o.manifests) > 0 {
		in.Manifest = manifest.Files(o.manifests...)
	}
	switch {
	case !v.runs && !o.index && slices.ContainsFunc([]string{"splits", "limit", "rest"}, cmd.Flags().Changed):
		return nil, errors.New("--splits, --limit and --rest need --index")
	case o.splits == "" && o.catalog.URL == "" && len(in.Paths)+len(o.manifests) == 0:
		return nil, errors.New("name at least one PATH")
	case o.splits != "" && len(in.Paths)+len(o.manifests)+len(in.Filters) > 0:
		return nil, errors.New("--splits takes the place of PATHs, manifests and filters")
	case o.shard != "" && (o.splits != "" || o.sampleRows > 0):
		return nil, errors.New("--shard takes neither --splits nor --sample")
	case o.splits != "" && (o.tableFlag() != "" && o.tableFlag() != "changes" || cmd.Flags().Changed("after-version")):
		return nil, errors.New("splits are of one snapshot already, so --splits takes none of --table-version, --table-time, --table-ref and --after-version")
	case o.sampleRows > 0 && slices.ContainsFunc([]string{"splits", "limit", "rest", "state"}, cmd.Flags().Changed):
		return nil, errors.New("--sample takes none of --limit, --rest, --splits and --state")
	case o.sampleRows > maxSample:
		return nil, fmt.Errorf("--sample takes at most %d", maxSample)
	case len(in.Paths) > 0 && len(o.manifests) > 0:
		return nil, errors.New("--manifest takes the place of PATHs")
	case o.tuning.Workers < 0 || o.tuning.Requests < 0 || o.tuning.RetryFor < 0:
		return nil, errors.New("--workers, --requests and --retry-for cannot be negative")
	}
	if err := o.checkState(cmd.Flags()); err != nil {
		return nil, err
	}
	o.s3.SSE, o.s3.SSEKMSKeyID = o.sse, o.sseKMSKeyID
	if o.sseKey != "" {
		key, err := os.ReadFile(o.sseKey)
		if err != nil || len(key) != 32 {
			return nil, errors.Join(errors.New("--sse-c-key-file must hold exactly 32 bytes"), err)
		}
		o.s3.OnRequest = s3input.CustomerKey(key)
	}
	return in, checkRestPath(o.rest)
}

func parseShard(text string, isSet bool) (s inputformat.Shard, _ error) {
	if !isSet {
		return s, nil
	}
	_, err := fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count)
	if err != nil || s.String() != text || s.Index < 0 || s.Index >= s.Count {
		return s, fmt.Errorf("--shard takes I/N, where I counts from 0 and is less than N, such as 0/4, and not %q", text)
	}
	return s, nil
}

func (o *options) filters() (filters []inputformat.Filter, _ error) {
	add := func(wanted bool, f inputformat.Filter) {
		if wanted {
			filters = append(filters, f)
		}
	}
	re, err := regexp.Compile(o.regex)
	if err != nil {
		return nil, fmt.Errorf("--regex: %w", err)
	}
	for _, condition := range o.where {
		add(true, inputformat.Where(condition))
	}
	first, last, isSpan := strings.Cut(o.dates, "..")
	if !isSpan {
		last = first
	}
	if o.flags.Changed("dates") && first+last == "" {
		return nil, errors.New("--dates takes FIRST..LAST, with at least one of the two")
	}
	add(o.dates != "", inputformat.Dates(first, last))
	add(len(o.include) > 0, inputformat.Include(o.include...))
	add(len(o.exclude) > 0, inputformat.Exclude(o.exclude...))
	add(o.regex != "", inputformat.Regexp(re))
	add(o.minSize > 0, inputformat.MinSize(o.minSize))
	add(o.maxSize < math.MaxInt64, inputformat.MaxSize(o.maxSize))
	add(!o.since.IsZero(), inputformat.ModifiedSince(o.since.Time))
	add(!o.before.IsZero(), inputformat.ModifiedBefore(o.before.Time))
	return filters, inputformat.All(filters...).Err()
}
