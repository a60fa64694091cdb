package roottest_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
)

// datedInput holds its keys in memory, and notes the prefixes that are listed.
type datedInput struct {
	memstore.Store
	mu       sync.Mutex
	prefixes []string
}

func (d *datedInput) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.prefixes = append(d.prefixes, strings.TrimPrefix(req.Prefix, "s3://lake/"))
	return d.Store.List(ctx, req)
}

func dated(path string, filter inputformat.Filter, keys ...string) (*input, *datedInput) {
	store := &datedInput{Store: memstore.Store{}}
	for _, key := range keys {
		store.Store["s3://lake/"+key] = []byte("a")
	}
	return &input{Store: store, Paths: []string{"s3://lake/" + path}, Filters: []inputformat.Filter{filter}}, store
}

func TestDates(t *testing.T) {
	// A key that is wanted ends in +.
	for _, c := range []struct{ path, first, last, keys string }{
		{"", "2025-12-31", "2026-01-01", "README eu/2025/12/30/a eu/2025/12/31/+ eu/2026/01/01/23/x/+ eu/2026/01/02/a eu/2026/01/stray us/x/2026/01/01/+"},
		{"", "2026-03-01T22", "2026/03/02/01", "2026/03/01/21/a 2026/03/01/22/+ 2026/03/02/00/+ 2026/03/02/01/+ 2026/03/02/02/a"},
		{"", "2026-02", "2026-02", "2026/01/31/a 2026/02/01/+ 2026/02/28/+ 2026/02/30/no 2026/03/01/a"},
		{"", "", "2025", "2024/01/01/+ 2025/12/31/+ 2026/01/01/a"},
		{"", "2026-01-02", "", "2026/01/01/a 2026/01/02/+ 2031/01/01/+"},
		{"", "2026-03-09", "2026-03-10", "2026/10/9/a 2026/3/1/a 2026/3/10/+ 2026/3/9/+ Year=2026/Month=03/Day=08/a stream2026/03/09/+ year=2026/month=03/day=09/+"},
		{"", "2026-03-01", "2026-03-01", "2001/2026/03/01/+ 2024/eu/2026/03/01/+ 8080/2026/03/01/+ v2019/1/2026/03/01/+ x/2026/03/01 x/2026/shard=03/01/a"},
		{"2026/", "2026-03-01", "2026-03-01", "2026/03/01/+ 2026/03/02/a"},
		{"2026/03/02/", "2026-03-01", "2026-03-01", "2026/03/02/a"},
		{"2026/03/01/x/", "2026-03-01", "2026-03-01", "2026/03/01/x/+"},
		{"2026/03/01/x/+", "2026-03-01", "2026-03-01", "2026/03/01/x/+"},
		{"*/2026/**/+", "2026-03-01", "2026-03-01", "eu/2026/03/01/+ eu/2026/03/01/a"},
		{"2024/05/12/backup/", "2026-03-01", "2026-03-01", "2024/05/12/backup/2026/03/01/+ 2024/05/12/backup/2026/03/02/a"},
		{"2024/05/12/", "2026-03-01", "2026-03-01", "2024/05/12/2026/03/01/+ 2024/05/12/a 2024/05/12/x/2026/03/01/+"},
		{"2026/03/01/", "2026-03-01T07", "2026-03-01T07", "2026/03/01/06/a 2026/03/01/07/+"},
		{"", "2026-03-01", "2026-03-01", "2026/003/01/a app-v22026/03/01/+ ec22026/03/01/07/+ ec22026/03/02/07/a"},
		{"", "2026-03-01", "2026-03-01", "102001/1/2/2026/03/01/+ device-12001/01/02/2026/03/01/+ device-12026/03/01/2026/03/02/a id=12026/3/1/a"},
		{"", "2020-01-01", "2020-01-01", "2026/03/01/a README"},
	} {
		keys := strings.Fields(c.keys)
		in, _ := dated(c.path, inputformat.Dates(c.first, c.last), keys...)
		want := slices.DeleteFunc(keys, func(key string) bool { return !strings.HasSuffix(key, "+") })
		if got := listed(t, in); !slices.Equal(got, want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestDatesPrune(t *testing.T) {
	var keys []string
	for day := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2027; day = day.AddDate(0, 0, 1) {
		keys = append(keys, day.Format("eu/2006/01/02/07/a"))
	}
	in, store := dated("", inputformat.Dates("2025-12-31", "2026-02"), keys...)
	in.Raw = true // which spares the search for markers
	if got := listed(t, in); len(got) != 1+31+28 {
		t.Errorf("got %q", got)
	}
	slices.Sort(store.prefixes)
	equal(t, store.prefixes, []string{"", "eu/", "eu/2024/", "eu/2025/", "eu/2025/12/", "eu/2025/12/31/", "eu/2026/", "eu/2026/01/", "eu/2026/02/"})
}

func TestDatesThatCannotBeMet(t *testing.T) {
	const none, noDays = "no path has directories such as", "no path in their months has directories such as"
	for _, c := range []struct{ first, last, keys, says string }{
		{"2026-03-01", "", "dt=2026-03-01/a", none},
		{"2026-03-01", "", "2026/02/a 2026/03/a README", noDays},
		{"2026-03", "", "2026/02/2026-02-01/a 2026/03/2026-03-01/a", noDays},
		{"2026-03-01", "", "year=2026/month=03/region=eu/day=01/a", noDays},
		{"2026-03-01", "", "2025/a 2026/a", none},
		{"2026-03-01T07", "", "2026/03/01/a", "ask for whole days"},
		{"2026-03-02", "2026-03-01", "a", "is after the last"},
		{"2026-02-30", "", "a", "is no date"},
		{"", "01/03/2026", "a", "is no date"},
	} {
		filter := inputformat.Dates(c.first, c.last)
		for _, filter := range []inputformat.Filter{filter, inputformat.All(inputformat.MinSize(0), inputformat.Any(filter))} {
			in, _ := dated("", filter, strings.Fields(c.keys)...)
			if _, err := collect(in.ListStatus(t.Context())); !strings.Contains(fmt.Sprint(err), c.says) {
				t.Errorf("%+v: got %v", c, err)
			}
		}
	}
}
