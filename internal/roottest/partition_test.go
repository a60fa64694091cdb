package roottest_test

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/text"
)

func TestPartitionsAreDecodedAsHiveWritesThem(t *testing.T) {
	o := inputformat.Object{URL: "s3://lake/t/at=12%3A30 +1%/a%3Db=/city=__HIVE_DEFAULT_PARTITION__/=x/name=file"}
	equal(t, o.Partitions(), []inputformat.Partition{{Key: "at", Value: "12:30 +1%"}, {Key: "a=b"}, {Key: "city", Null: true}})
}

func TestWhere(t *testing.T) {
	values := []string{"007", "10", "1.0E7", "9.5", "__HIVE_DEFAULT_PARTITION__", "a%2Cb", "eu"}
	srv := lake(t, "t/stray")
	for _, value := range values {
		srv.Put("s3://lake/t/x=1/k="+value+"/a", nil)
	}
	for condition, want := range map[string]string{
		"k=7": "007", "K == 007": "007", "k=eu, 10.0": "10 eu", "k='a,b'": "a%2Cb", "k=8": "",
		"k!=7,eu": "1.0E7 10 9.5 a%2Cb", "k>'b'": "eu", "k<='10'": "007 1.0E7 10",
		"k=__HIVE_DEFAULT_PARTITION__": "__HIVE_DEFAULT_PARTITION__", "k is null or k like '1%'": "1.0E7 10 __HIVE_DEFAULT_PARTITION__",
		"not (k in (7, 10, eu) or k like '%.%')": "a%2Cb",
	} {
		in := lakeInput(srv, "t/")
		in.Filters = []inputformat.Filter{inputformat.Where(condition)}
		got := strings.NewReplacer("t/x=1/k=", "", "/a", "").Replace(strings.Join(listed(t, in), " "))
		if lists := in.Stats().Lists; got != want || lists != int64(2+probes+len(strings.Fields(want))) {
			t.Errorf("%s: got %q in %d LISTs, want %q", condition, got, lists, want)
		}
	}

	for _, c := range []struct {
		path       string
		conditions []string
		says       string
	}{
		{"t/x=1/k=eu", []string{"x=1"}, "<nil>"},
		{"t/x=1/k=eu", []string{"x=2"}, "<nil>"},
		{"t/x=1/", []string{"x=2", "k=eu"}, "<nil>"},
		{"t/", []string{"x=2", "k=eu"}, "<nil>"},
		{"t/", []string{"x=1", "day=1"}, `no path has a partition called "day"`},
		{"t/stray", []string{"k=1"}, `no path has`},
		{"t/", []string{"k"}, "an operator must follow"},
		{"t/", []string{"k="}, "a value is missing"},
		{"t/", []string{"k<1,2"}, "takes one value"},
		{"t/", []string{"k=1,x=1"}, "join conditions with AND"},
		{"t/", []string{"k=eu and x=1"}, "<nil>"},
	} {
		in := lakeInput(srv, c.path)
		for _, condition := range c.conditions {
			in.Filters = append(in.Filters, inputformat.Where(condition))
		}
		if _, err := collect(in.ListStatus(t.Context())); !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAConditionThatCannotBeToldFailsUnlessAnotherSettlesIt(t *testing.T) {
	srv := lake(t, "t/k=3/a", "t/k=NULL/a", "t/k=9/a", "t/k=unknown/a", "t/k=void/_SUCCESS")
	above, unknown := inputformat.Where("k>5"), inputformat.Where("k=unknown")
	const fails = `s3://lake/t/k=unknown/a: the condition "k>5" cannot be applied to "unknown"`
	for _, c := range []struct {
		filter inputformat.Filter
		want   string
	}{
		{above, fails},
		{inputformat.Not(above), fails},
		{inputformat.Any(above, inputformat.Where("k=3")), fails},
		{inputformat.All(above, inputformat.Where("k!=unknown")), "t/k=9/a"},
		{inputformat.All(above, inputformat.Not(inputformat.Regexp(regexp.MustCompile("unknown")))), "t/k=9/a"},
		{inputformat.Any(above, unknown), "t/k=9/a t/k=unknown/a"},
	} {
		listing, manifest, exact := lakeInput(srv, "t/"), lakeInput(srv), lakeInput(srv, "t/k=9/a", "t/k=unknown/a")
		manifest.Manifest = func(context.Context, inputformat.Store, inputformat.Tuning) iter.Seq2[inputformat.Object, error] {
			return func(yield func(inputformat.Object, error) bool) {
				_ = yield(inputformat.Object{URL: "s3://lake/t/k=9/a"}, nil) && yield(inputformat.Object{URL: "s3://lake/t/k=unknown/a"}, nil)
			}
		}
		for _, in := range []*inputformat.Input[text.Line]{listing, manifest, exact} {
			in.Filters = []inputformat.Filter{c.filter}
			if c.want != fails {
				equal(t, listed(t, in), strings.Fields(c.want))
			} else if _, err := collect(in.ListStatus(t.Context())); !strings.HasPrefix(fmt.Sprint(err), fails) {
				t.Errorf("%v: got %v", in.Paths, err)
			}
		}
	}
}
