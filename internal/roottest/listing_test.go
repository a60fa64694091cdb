package roottest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

var tree = []string{
	"t/", "t/.a.crc", "t/_SUCCESS", "t/_col=1/p", "t/_tmp/0/z.log", "t/a.log", "t/b c+%20#?.log", "t/dt=1/", "t/dt=1/.x",
	"t/dt=1/x.log", "t/dt=10/x.log", "t/dt=1_$folder$", "t/dt=2/deep/y.txt", "t2/o.log", "only/_SUCCESS",
	"odd/[x]*{a,b}", "odd//double", "odd/../up", "odd/ctl\x01", `odd/back\slash`,
}

func TestPaths(t *testing.T) {
	srv := lake(t, tree...)
	srv.SetNetwork(s3test.Network{PageSize: 2})
	all := []string{"t/_col=1/p", "t/a.log", "t/b c+%20#?.log", "t/dt=1/x.log", "t/dt=10/x.log", "t/dt=2/deep/y.txt"}
	for paths, want := range map[string][]string{
		"t":                           all,
		"t/":                          all,
		"t/*":                         all,
		"t/**":                        all,
		"t/dt=1":                      all[3:4],
		"t/a.log":                     all[1:2],
		"t/*.log":                     all[1:3],
		"t/dt=?/*.log":                all[3:4],
		"t/dt=[0-1]*":                 all[3:5],
		"t/dt=[!1]":                   all[5:],
		"t/dt={10,1}":                 all[3:5],
		"t/{a.log,dt={2/deep,7}}":     {all[1], all[5]},
		"t/**/*.txt":                  all[5:],
		"t/**/**/x.log":               all[3:5],
		"t/*/":                        {all[0], all[3], all[4], all[5]},
		"t/_tmp":                      {"t/_tmp/0/z.log"},
		"t/_t*":                       {"t/_tmp/0/z.log"},
		"t/_SUCCESS":                  {"t/_SUCCESS"},
		"t/*/.x":                      {"t/dt=1/.x"},
		"only":                        nil,
		"odd/../up":                   {"odd/../up"},
		"odd":                         {"odd//double", "odd/[x]*{a,b}", `odd/back\slash`, "odd/ctl\x01"},
		"t2|t/dt=1":                   {"t2/o.log", all[3]},
		"t/dt=1|t|t/a.log|t/**/x.log": {all[3], all[0], all[1], all[2], all[4], all[5]},
		"t/a.log|t/a.log|t/*.log":     all[1:3],
		"t|t/_tmp":                    append(slices.Clone(all), "t/_tmp/0/z.log"),

		inputformat.Escape("odd/[x]*{a,b}"):  {"odd/[x]*{a,b}"},
		inputformat.Escape(`odd/back\slash`): {`odd/back\slash`},
	} {
		t.Run(paths, func(t *testing.T) { equal(t, listed(t, lakeInput(srv, strings.Split(paths, "|")...)), want) })
	}

	in := lakeInput(srv, "t")
	in.Shallow = true
	equal(t, listed(t, in), all[1:3])
	in = lakeInput(srv, "t/dt=1")
	in.Hidden = true
	equal(t, listed(t, in), []string{"t/dt=1/.x", all[3]})
}

func TestBucketsAndSchemes(t *testing.T) {
	srv := lake(t, "a")
	srv.Put("s3://pond/a", nil)
	srv.Put("s3://empty", nil)
	in := &input{Store: srv.Store(), Paths: []string{"s3n://pond", "S3A://lake/", "s3://lake/a", "s3://empty"}}
	equal(t, listed(t, in), []string{"s3://pond/a", "a"})
}

func TestMissingPathsAreNamedBeforeAnyObject(t *testing.T) {
	objects, err := collect(lakeInput(lake(t, tree...), "t", "gone", "t/*.nope", "t/dt=", "only/*").ListStatus(t.Context()))
	if len(objects) > 0 || !errors.Is(err, inputformat.ErrNotFound) {
		t.Fatalf("got %d objects and %v", len(objects), err)
	}
	for _, path := range []string{"lake/gone", "t/*.nope", "t/dt=:", "only/*"} {
		if !strings.Contains(err.Error(), path) {
			t.Errorf("%s is not named in: %v", path, err)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	srv := lake(t, tree...)
	for _, path := range []string{"t/[a", "t/{a", `t/a\`, strings.Repeat("{a,b}", 40)} {
		if _, err := collect(lakeInput(srv, path).ListStatus(t.Context())); err == nil || errors.Is(err, inputformat.ErrNotFound) {
			t.Errorf("%s: got %v, want a syntax error", path, err)
		}
	}
}

// spy notes the listings that pass through it, and can refuse them.
type spy struct {
	inputformat.Store
	refuse error

	mu       sync.Mutex
	prefixes []string
}

func (s *spy) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	s.mu.Lock()
	s.prefixes = append(s.prefixes, strings.TrimPrefix(req.Prefix, "s3://lake/"))
	slices.Sort(s.prefixes)
	s.mu.Unlock()
	if s.refuse != nil {
		return inputformat.Page{}, s.refuse
	}
	return s.Store.List(ctx, req)
}

func TestExactKeyNeedsNoListing(t *testing.T) {
	srv := lake(t, "a")
	srv.Put("s3://lake/empty", nil)
	in := lakeInput(srv, "a", "empty")
	in.Store = &spy{Store: srv.Store(), refuse: inputformat.ErrDenied}
	equal(t, listed(t, in), []string{"a", "empty"})
}

func TestOnlyWhatCanMatchIsListed(t *testing.T) {
	srv := lake(t, "e/d=1/h=1/a", "e/d=1/h=2/a", "e/d=2/h=1/a", "e/d=2/h=2/a", "e/d=3/h=1/a", "e/x/a")
	notD2 := func(dir string) bool { return !strings.Contains(dir, "d=2/") }
	for _, c := range []struct {
		path   string
		filter inputformat.Filter
		want   []string
	}{
		{path: "e/", want: []string{"e/"}},
		{path: "e/d=[12]/h=2/*", want: []string{"e/d=", "e/d=1/h=2/", "e/d=2/h=2/"}},
		{path: "e/{d=1,x}/", want: []string{"e/d=1/", "e/x/"}},
		{"e/", inputformat.Include("d=1/"), []string{"e/"}},
		{"e/", inputformat.Include("/d=1"), []string{"e/", "e/d=1/"}},
		{"e/", inputformat.Exclude("d=*/**"), []string{"e/", "e/x/"}},
		{"e/", inputformat.Exclude("*.tmp"), []string{"e/"}},
		{"e/", inputformat.Prune(notD2), []string{"e/", "e/d=2/", "e/d=2/h=1/", "e/d=2/h=2/"}},
	} {
		store := &spy{Store: srv.Store()}
		in := lakeInput(srv, c.path)
		in.Store, in.Filters, in.Raw = store, []inputformat.Filter{c.filter}, true // without the probes for markers
		listed(t, in)
		equal(t, store.prefixes, c.want)
	}
}

func TestHiddenDirectoryIsJumpedOver(t *testing.T) {
	srv := lake(t, "t/a")
	for i := range 200 {
		srv.Put(fmt.Sprint("s3://lake/t/_temporary/", i), nil)
	}
	srv.SetNetwork(s3test.Network{PageSize: 5})
	equal(t, listed(t, lakeInput(srv, "t/")), []string{"t/a"})
	if lists := srv.Stats().Lists; lists != 2+probes {
		t.Errorf("%d LISTs, want %d", lists, 2+probes)
	}
}

func TestFilters(t *testing.T) {
	keys := []string{"t/a.log", "t/b.tmp", "t/longer/name.log", "t/tmp/c.log", "t/x/tmp/d.log"}
	srv := lake(t, keys...)
	isTmp := inputformat.Prune(func(dir string) bool { return strings.HasSuffix(dir, "/tmp/") })
	for name, c := range map[string]struct {
		filter inputformat.Filter
		want   string
	}{
		"include name":      {inputformat.Include("*.log"), "0234"},
		"include path":      {inputformat.Include("*/*.log", "b.*"), "123"},
		"exclude directory": {inputformat.Exclude("tmp"), "012"},
		"exclude at top":    {inputformat.Exclude("/tmp"), "0124"},
		"regexp":            {inputformat.Regexp(regexp.MustCompile(`/[a-c]\.log$`)), "03"},
		"size":              {inputformat.All(inputformat.MinSize(9), inputformat.MaxSize(14)), "34"},
		"since":             {inputformat.ModifiedSince(time.Now().Add(time.Hour)), ""},
		"before":            {inputformat.ModifiedBefore(time.Now().Add(time.Hour)), "01234"},
		"prune":             {isTmp, "012"},
		"not prune":         {inputformat.Not(isTmp), "34"},
		"any":               {inputformat.Any(isTmp, inputformat.Include("x/**")), "0124"},
	} {
		t.Run(name, func(t *testing.T) {
			in := lakeInput(srv, "t")
			in.Filters = []inputformat.Filter{c.filter}
			var want []string
			for _, digit := range c.want {
				want = append(want, keys[digit-'0'])
			}
			equal(t, listed(t, in), want)
			if left := in.Stats().Listed; left != int64(len(want)) {
				t.Errorf("Listed = %d, want %d", left, len(want))
			}
		})
	}
}

// slowPages is a store whose pages each take a while, on a fake clock.
type slowPages struct {
	inputformat.Store
	lists atomic.Int64
	gauge
}

func (s *slowPages) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	s.lists.Add(1)
	defer s.enter()()
	time.Sleep(80 * time.Millisecond)
	return s.Store.List(ctx, req)
}

func TestListingStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &slowPages{Store: endless{objects: 10_000_000}}
		for range (&input{Store: store, Paths: []string{"mem://b/"}}).ListStatus(t.Context()) {
			time.Sleep(time.Hour)
			break
		}
		if lists := store.lists.Load(); lists > 5+probesOfABucket {
			t.Errorf("%d LISTs for the first object", lists)
		}
	})
}

func TestALargeListingRunsInParallel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &slowPages{Store: endless{objects: 100_000}}
		objects := mustCollect(t, (&input{Store: store, Paths: []string{"mem://b/"}}).ListStatus(t.Context()))
		if len(objects) != 100_000 || store.peak.Load() < 16 || store.lists.Load() > 225 {
			t.Errorf("%d objects from %d LISTs, at most %d at once", len(objects), store.lists.Load(), store.peak.Load())
		}
	})
}

func TestDirsStopAtTheBucket(t *testing.T) {
	const point, outpost = "s3://arn:aws:s3:eu-west-1:1:accesspoint/p/", "s3://arn:aws:s3-outposts:eu-west-1:1:outpost/o/accesspoint/p/"
	for _, bucket := range []string{"s3://lake/", "file:///", point, outpost} {
		equal(t, inputformat.Object{URL: bucket + "a//b"}.Dirs(), []string{bucket, bucket + "a/", bucket + "a//"})
	}
}

// Whatever the keys and the server's habits, a glob lists what a regular
// expression finds among the sorted keys.
func TestListingProperty(t *testing.T) {
	globs := map[string]string{"": `.*`, "*": `.*`, "a*": `a.*`, "*/b*": `[^/]*/b.*`, "**/*0": `(.*/)?[^/]*0(/.*)?`, "{a,é}?": `[aé][^/](/.*)?`}
	seeded.Check(t, func(r *rapid.T) {
		keys := rapid.SliceOfNDistinct(rapid.StringMatching(`[ab0 +\-é東🙂]{1,3}(/[ab09]{1,2}){0,2}`), 1, 150, rapid.ID).Draw(r, "keys")
		pattern := rapid.SampledFrom([]string{"", "*", "a*", "*/b*", "**/*0", "{a,é}?"}).Draw(r, "glob")
		srv := s3test.NewServer()
		defer srv.Close()
		var want []string
		for _, key := range slices.Sorted(slices.Values(keys)) {
			srv.Put("s3://lake/t/"+key, nil)
			if regexp.MustCompile("^(" + globs[pattern] + ")$").MatchString(key) {
				want = append(want, "t/"+key)
			}
		}
		srv.SetNetwork(s3test.Network{PageSize: rapid.IntRange(1, 12).Draw(r, "page")})
		srv.SetFaults(s3test.Faults{EmptyPage: rapid.SampledFrom([]float64{0, 0.3}).Draw(r, "empty")})
		in := lakeInput(srv, "t/"+pattern)
		in.Skip.Missing = true
		if got := listed(t, in); !slices.Equal(got, want) {
			r.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestHiddenLocalDirectoriesAreNotEntered(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(dir+"/.snap", 0o700), os.Symlink("loop", dir+"/.snap/loop"), os.Mkdir(dir+"/_k=1", 0o700), os.WriteFile(dir+"/_k=1/a", []byte("a"), 0o600)); err != nil {
		t.Fatal(err)
	}
	in := &input{Store: local.Store{}, Format: text.Lines{}, Paths: []string{dir, "file://" + dir + "/./_k=1/a"}}
	equal(t, texts(mustCollect(t, in.Records(t.Context()))), []string{"a"})
}

func TestLocalFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a[1]")
	for _, name := range []string{"t/a", "t/a.b", "t/b/c", "t/_SUCCESS", "t/b-c"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(name), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Mkdir(filepath.Join(dir, "empty"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	in := &input{Store: local.Store{}, Format: text.Lines{}, Paths: []string{"./t/b/../a.*", "empty", "t"}}
	equal(t, texts(mustCollect(t, in.Records(t.Context()))), []string{"t/a.b", "t/a", "t/b-c", "t/b/c"})

	splits := mustCollect(t, in.Splits(t.Context()))
	if err := os.WriteFile("t/a.b", []byte("other bytes"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readSplit(t, in, splits[0]); !errors.Is(err, inputformat.ErrChanged) {
		t.Errorf("after an overwrite: %v", err)
	}
}
