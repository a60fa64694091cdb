package s3lambda_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/text"
)

func bridged(kind, key string, o inputformat.Object) string {
	return fmt.Sprintf(`{"version":"0","detail-type":%q,"source":"aws.s3","time":%q,"detail":{"bucket":{"name":"lake"},`+
		`"object":{"key":%q,"size":%d,"etag":%s,"version-id":%q}}}`, kind, o.Modified.Format(time.RFC3339), key, o.Size, o.ETag, o.VersionID)
}

func published(message string) string {
	return encode(map[string]any{"Records": []any{map[string]any{"EventSource": "aws:sns", "Sns": map[string]string{"Message": message}}}})
}

// sources returns the URLs of the records that a payload leads to.
func sources(t *testing.T, in *inputformat.Input[text.Line], payload any) (urls string, err error) {
	in.Format = cmp.Or[inputformat.Format[text.Line]](in.Format, text.Lines{})
	h := &handler{Input: in, Func: func(_ context.Context, b *batch) (int, error) {
		for line, err := range b.Records() {
			if err != nil {
				return 0, err
			}
			urls += strings.TrimPrefix(b.Position().Object.URL, "s3://lake/") + ":" + line.Text
		}
		return 0, nil
	}}
	_, err = invokeAtLeisure(t, h, payload)
	return urls, err
}

func TestEventBridgesKeyMayBeEncodedOrNot(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	hour := time.Now().Truncate(time.Hour)
	contents := map[string]string{"a b": "1", "a+b": "2", "a%2Bb": "3", "day=1/100%": "4", "twin a": "5", "twin+a": "5"}
	for key, content := range contents {
		hour = hour.Add(-time.Hour)
		srv.PutAt("s3://lake/"+key, []byte(content), hour)
	}
	for key, content := range contents {
		o, _ := srv.Store().Stat(t.Context(), "s3://lake/"+key)
		for _, spelled := range []string{key, url.QueryEscape(key)} {
			event := bridged("Object Created", spelled, o)
			for _, payload := range []any{event, queued("q", event), published(event)} {
				if got, err := sources(t, &inputformat.Input[text.Line]{Store: srv.Store()}, payload); got != key+":"+content || err != nil {
					t.Errorf("%s as %s: got %q, %v", key, spelled, got, err)
				}
			}
		}
	}
	replaced := inputformat.Object{Size: 1, ETag: `"old"`}
	for payload, says := range map[string]string{
		bridged("Object Deleted", "a b", replaced):              "<nil>",
		bridged("Object Created", "day%3D1/100%25", replaced):   "<nil>",
		bridged("Object Created", "no+such", replaced):          "not found",
		bridged("AWS API Call via CloudTrail", "a b", replaced): "CloudTrail",
		`{"source":"aws.s3","detail-type":"Object Created"}`:    "lacks",
	} {
		if got, err := sources(t, &inputformat.Input[text.Line]{Store: srv.Store()}, payload); got != "" || !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s: got %q, %v", payload, got, err)
		}
	}
}

// denying may read nothing.
type denying struct{ memstore.Store }

func (denying) Stat(context.Context, string) (inputformat.Object, error) {
	return inputformat.Object{}, inputformat.ErrDenied
}

func (denying) Get(context.Context, inputformat.Object, int64, int64) (io.ReadCloser, error) {
	return nil, inputformat.ErrDenied
}

func TestAKeyThatCannotBeSettledIsNotTakenForUnwanted(t *testing.T) {
	for key, path := range map[string]string{"t/day%3D1/a": "s3://lake/t/day=*/", "t/a+b": "s3://lake/t/a+*"} {
		in := &inputformat.Input[text.Line]{Store: denying{}, Paths: []string{path}}
		if _, err := sources(t, in, bridged("Object Created", key, inputformat.Object{Size: 1, ETag: `"e"`})); !errors.Is(err, inputformat.ErrDenied) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestAStrayAmongManyIsLeftOut(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.SetNetwork(s3test.Network{PageSize: 1})
	srv.Put("s3://lake/t/a", []byte("x"))
	srv.Put("s3://lake/t/day=1/b", []byte("x"))
	in := &inputformat.Input[text.Line]{Store: srv.Store(), Filters: []inputformat.Filter{inputformat.Where("day=1")}}
	if got, err := sources(t, in, notification("ObjectCreated:Put", "t/a", 1, "e")); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheRestOfAReplacedVersionIsPassedOverToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, data := numbers("a", 30)
		objects := memstore.Store{"s3://lake/a": data}
		h, j := slowHandler(objects)
		next := notification("ObjectCreated:Put", "a", len(data), "e")
		h.Continue = func(_ context.Context, rest inputformat.Split) error {
			next = encode(rest)
			return nil
		}
		for i := range 3 {
			if i == 2 {
				objects["s3://lake/a"] = []byte("new")
			}
			if _, err := invoke(t, h, queued("q", next)); err != nil {
				t.Fatal(err)
			}
		}
		if len(j.lines) != 17 {
			t.Errorf("got %v", j.lines)
		}
	})
}

// screened is lines, with side files left out as other formats do.
type screened struct{ text.Lines }

func (f screened) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Lines.Layout(o, head)
	layout.Screen = sidefile.Screen
	return layout
}

func TestEventsAreChosenAsListingsAre(t *testing.T) {
	store := memstore.Store{}
	for key := range strings.FieldsSeq("t/day=1/a.log t/day=2/b.txt t/day=2/q.csv.metadata t/_temporary/0/c.log t/.d.crc t/stray.log t/_k=1/e.log _in/f.log u/g.log") {
		store["s3://lake/"+key] = []byte("x")
	}
	type input = inputformat.Input[text.Line]
	for name, set := range map[string]func(*input){
		"defaults": func(*input) {},
		"hidden":   func(in *input) { in.Hidden = true },
		"paths":    func(in *input) { in.Paths = []string{"s3://lake/_in", "s3://lake/t/*/*.log", "s3://lake/t/.d.crc"} },
		"shallow":  func(in *input) { in.Paths, in.Shallow = []string{"s3://lake/t/"}, true },
		"include": func(in *input) {
			in.Filters = []inputformat.Filter{inputformat.Include("*.log"), inputformat.Exclude("u/")}
		},
		"partitions": func(in *input) { in.Filters = []inputformat.Filter{inputformat.Where("day=2")} },
	} {
		newInput := func() *input {
			in := &input{Store: store, Format: screened{}}
			set(in)
			return in
		}
		listed, in := map[string]bool{}, newInput()
		if in.Paths == nil {
			in.Paths = []string{"s3://lake/"}
		}
		for o, err := range in.ListStatus(t.Context()) {
			listed[o.URL] = err == nil
		}
		for url := range store {
			got, err := sources(t, newInput(), notification("ObjectCreated:Put", strings.TrimPrefix(url, "s3://lake/"), 1, "e"))
			if (got != "") != listed[url] || err != nil || len(listed) == 0 {
				t.Errorf("%s: %s is listed: %t; got %q, %v", name, url, listed[url], got, err)
			}
		}
	}
	mistyped := &input{Store: store, Filters: []inputformat.Filter{inputformat.Where("dya=1")}}
	if _, err := sources(t, mistyped, notification("ObjectCreated:Put", "t/day=1/a.log", 1, "e")); !strings.Contains(fmt.Sprint(err), `"dya"`) {
		t.Errorf("got %v", err)
	}
}

func TestAReplacedVersionIsReportedAndPassedOver(t *testing.T) {
	var reported *inputformat.Error
	in := &inputformat.Input[text.Line]{Store: memstore.Store{"s3://lake/a": []byte("new")}}
	in.Skip.Report = func(err *inputformat.Error) { reported = err }
	if got, err := sources(t, in, notification("ObjectCreated:Put", "a", 3, "crc-old")); got != "" || err != nil || reported == nil || reported.URL != "s3://lake/a" {
		t.Errorf("got %q, %v, and the report %v", got, err, reported)
	}
	planned := inputformat.Split{Ranges: []inputformat.Range{{URL: "s3://lake/a", Size: 3, ETag: "crc-old", End: 3}}}
	if _, err := sources(t, in, published(encode(planned))); !errors.Is(err, inputformat.ErrChanged) {
		t.Errorf("a split, which no other will follow: %v", err)
	}
}

func TestASplitThroughSNSIsReadToItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want, data := numbers("a", 20)
		objects := memstore.Store{"s3://lake/a": data}
		h, j := slowHandler(objects)
		next := encode(whole(objects, "s3://lake/a"))
		h.Continue = func(_ context.Context, rest inputformat.Split) error {
			next = encode(map[string]any{"split": rest})
			return nil
		}
		for next != "" {
			payload := published(next)
			next = ""
			if _, err := invoke(t, h, payload); err != nil {
				t.Fatal(err)
			}
		}
		if fmt.Sprint(j.lines) != fmt.Sprint(want) {
			t.Errorf("got %v", j.lines)
		}
	})
}

func operation(schema string, tasks ...string) string {
	return fmt.Sprintf(`{"invocationSchemaVersion":%q,"invocationId":"i","job":{"id":"j"},"tasks":[%s]}`, schema, strings.Join(tasks, ","))
}

func task(key string) string {
	return fmt.Sprintf(`{"taskId":%q,"s3Key":%[1]q,"s3VersionId":null,"s3BucketArn":"arn:aws:s3:::lake"}`, key)
}

func TestBatchOperations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, long := numbers("l", 20)
		h, j := slowHandler(memstore.Store{
			"s3://lake/a b+": []byte("1"), "s3://lake/_temporary/b": []byte("2"), "s3://lake/bad.gz": []byte("\x1f\x8b\x08cut"), "s3://lake/long": long,
		})
		second := `{"taskId":"v2","s3Key":"a%20b%2B","s3Bucket":"lake"}`
		text, err := invoke(t, h, operation("1.0", task("a+b%2B"), second, task("_temporary/b"), task("missing"), task("bad.gz"), task("100%"), task("long")))
		var answer events.S3BatchJobResponse
		if err := errors.Join(err, json.Unmarshal([]byte(text), &answer)); err != nil || answer.InvocationID != "i" || answer.InvocationSchemaVersion != "1.0" {
			t.Fatal(text, err)
		}
		var codes []byte
		for _, result := range answer.Results {
			codes = append(codes, result.ResultCode[0])
		}
		if string(codes) != "SSSPPPT" || fmt.Sprint(j.lines[:3]) != "[1 1 l0]" || answer.Results[3].TaskID != "missing" || !strings.Contains(answer.Results[3].ResultString, "not found") {
			t.Errorf("got %v, %s", j.lines, text)
		}
		h.Input.Skip.Missing = true
		if text, _ := invoke(t, h, operation("2.0", task("missing"), task("_temporary/b"))); strings.Count(text, `"Succeeded","resultString":"left out`) != 2 {
			t.Errorf("got %s", text)
		}
	})
}

func TestARestoredObjectIsNotNew(t *testing.T) {
	store := memstore.Store{"s3://lake/a": []byte("x")}
	for _, event := range []string{notification("ObjectRestore:Completed", "a", 1, "e"), bridged("Object Restore Completed", "a", inputformat.Object{Size: 1, ETag: `"e"`})} {
		if got, err := sources(t, &inputformat.Input[text.Line]{Store: store}, event); got != "" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestTheFileOfATableIsRefused(t *testing.T) {
	type input = inputformat.Input[text.Line]
	store, event := memstore.Store{"s3://lake/t/day=1/a": []byte("x")}, notification("ObjectCreated:Put", "t/day=1/a", 1, "e")
	synctest.Test(t, func(t *testing.T) {
		in := &input{Store: store}
		for range 3 {
			if got, err := sources(t, in, event); got == "" || in.Stats().Lists != 3 {
				t.Errorf("before the first commit: got %q, %v, after %d listings", got, err, in.Stats().Lists)
			}
		}
		store["s3://lake/t/_delta_log/0.json"] = []byte("{}")
		time.Sleep(2 * time.Minute)
		for range 2 {
			if got, err := sources(t, in, event); got != "" || !errors.Is(err, inputformat.ErrUnsupported) || !strings.HasPrefix(err.Error(), "s3://lake/t/: ") {
				t.Errorf("got %q, %v", got, err)
			}
		}
	})
	for _, in := range []*input{{Store: store, Raw: true}, {Store: store, Paths: []string{"s3://lake/t/day=1/a"}}} {
		if got, err := sources(t, in, event); got == "" {
			t.Errorf("got %v", err)
		}
	}
}

func TestEventsOfTablesWithNoHeaderAreHeldAgainstEachOther(t *testing.T) {
	store := memstore.Store{"s3://lake/a": []byte("ann,oslo\nbob,lyon\n"), "s3://lake/b": []byte("eve,pune\njoe,graz\n")}
	in := &inputformat.Input[text.Line]{Store: store, Format: inputformat.Map(csv.Rows{}, func(*csv.Row, *text.Line) error { return nil })}
	_, first := sources(t, in, notification("ObjectCreated:Put", "a", 18, "e"))
	got, err := sources(t, in, notification("ObjectCreated:Put", "b", 18, "e"))
	if first != nil || got != "" || !strings.Contains(fmt.Sprint(err), "set NoHeader") {
		t.Errorf("got %v, and then %q, %v", first, got, err)
	}
}
