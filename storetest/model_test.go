package storetest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing/iotest"
	"time"
	"unicode/utf16"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/storetest"
)

const root, pageSize = "model://bucket/", 4

// model is a store that keeps to the contract, but for its quirk.
type model struct {
	quirk string

	mu      sync.Mutex
	current map[string]*version
	all     map[string]*version // by ETag
	used    map[string]bool     // tokens
	shared  *bytes.Reader
	lists   int
}

type version struct {
	inputformat.Object
	data []byte
}

func harness(quirk string) storetest.Harness {
	m := &model{quirk: quirk, current: map[string]*version{}, all: map[string]*version{}, used: map[string]bool{}, shared: new(bytes.Reader)}
	return storetest.Harness{Store: m, Root: root, Put: m.put, Delete: m.delete, PageSize: pageSize}
}

func (m *model) has(quirks ...string) bool { return slices.Contains(quirks, m.quirk) }

func (m *model) put(url string, data []byte) error {
	serial := len(m.all) + 1
	v := &version{data: bytes.Clone(data)}
	v.Object = inputformat.Object{URL: url, Size: int64(len(data)), ETag: fmt.Sprint(serial), Modified: time.Unix(int64(serial)*60, 0)}
	if m.has("keeps versions", "forgets versions") {
		v.VersionID = v.ETag
	}
	old := m.current[url]
	if old != nil && m.has("overwrites under a body") {
		copy(old.data, data)
	}
	m.current[url], m.all[v.ETag] = v, v
	return nil
}

func (m *model) delete(url string) error {
	if !m.has("keeps the deleted") {
		delete(m.current, url)
	}
	return nil
}

// ended is the error of a call whose context has ended.
func (m *model) ended(ctx context.Context, call string) error {
	switch {
	case m.has(call + " ignores its context"):
		return nil
	case m.has("hides the context's error") && ctx.Err() != nil:
		return inputformat.ErrInterrupted
	}
	return ctx.Err()
}

func (m *model) find(name string) *version {
	switch m.quirk {
	case "unescapes keys":
		name, _ = url.PathUnescape(name)
	case "cuts keys at a question mark":
		name, _, _ = strings.Cut(name, "?")
	case "cleans keys":
		name = root + path.Clean(strings.TrimPrefix(name, root))
	}
	return m.current[name]
}

func (m *model) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	if err := m.ended(ctx, "Stat"); err != nil {
		return inputformat.Object{}, err
	}
	v := m.find(url)
	switch {
	case v != nil && v.Size == 0 && m.has("misses empty objects"):
	case v != nil:
		return v.Object, nil
	case m.has("takes a directory for an object") && m.current[url+"/object"] != nil:
		return inputformat.Object{URL: url}, nil
	case m.has("has its own not found"):
		return inputformat.Object{}, errors.New("no such key")
	case m.has("blames the bucket"):
		return inputformat.Object{}, inputformat.ErrNoBucket
	}
	return inputformat.Object{}, fmt.Errorf("model: %w", inputformat.ErrNotFound)
}

func (m *model) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	if err := m.ended(ctx, "List"); err != nil {
		return inputformat.Page{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lists++
	spent := m.used[req.Token]
	m.used[req.Token] = req.Token != ""
	if m.has("has no end") {
		return inputformat.Page{Token: fmt.Sprint(m.lists)}, nil
	}
	if m.has("spends its tokens") && spent {
		return inputformat.Page{}, nil
	}

	// A token is how many entries have been given, and the first request's After.
	var given int
	if req.Token != "" {
		_, _ = fmt.Sscanf(req.Token, "%d %q", &given, &req.After)
	} else if m.has("starts with an empty page") {
		return inputformat.Page{Token: fmt.Sprintf("0 %q", req.After)}, nil
	}
	if m.has("needs After with a token") && given > 0 {
		req.After = ""
	}
	urls := m.entries(req)
	end := min(given+pageSize, len(urls))
	if m.has("has one page") {
		end = len(urls)
	}
	page := m.page(urls[min(given, end):end], req)
	page.Unordered = m.has("is unordered", "is unordered and repeats") || m.has("turns unordered") && given > 0
	if end < len(urls) {
		page.Token = m.token(end, req.After)
		delete(m.used, page.Token)
	}
	return page, nil
}

func (m *model) token(given int, after string) string {
	switch m.quirk {
	case "gives no token":
		return ""
	case "loses a key between pages":
		given++
	case "repeats a key between pages", "is unordered and repeats":
		given--
	case "repeats its token":
		given = pageSize
	}
	return fmt.Sprintf("%d %q", given, after)
}

// entries returns the URLs of a whole listing.
func (m *model) entries(req inputformat.ListRequest) []string {
	switch m.quirk {
	case "ignores After", "is unordered":
		req.After = ""
	case "ignores Delimited":
		req.Delimited = false
	case "lists only whole directories":
		req.Prefix = req.Prefix[:strings.LastIndexByte(req.Prefix, '/')+1]
	}
	found := map[string]bool{}
	for key, v := range m.current {
		below, inside := strings.CutPrefix(key, req.Prefix)
		dir, _, nested := strings.Cut(below, "/")
		url := key
		if nested && req.Delimited {
			url = req.Prefix + dir + "/"
		}
		isLater := url > req.After || m.has("includes After") && url == req.After || m.has("lists the directory of After") && key > req.After
		isDropped := m.has("hides dot files") && strings.HasPrefix(below, ".") || m.has("drops empty objects") && v.Size == 0
		if inside && isLater && !isDropped {
			found[url] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), m.compare)
}

func (m *model) compare(a, b string) int {
	switch m.quirk {
	case "sorts by directory":
		return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
	case "sorts by UTF-16":
		return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
	case "is unordered", "is unordered and repeats", "is unordered in secret":
		return strings.Compare(b, a)
	}
	return strings.Compare(a, b)
}

func (m *model) page(urls []string, req inputformat.ListRequest) (page inputformat.Page) {
	for _, url := range urls {
		isDir := req.Delimited && strings.HasSuffix(url, "/") && url != req.Prefix
		switch {
		case isDir && m.has("drops the slash of a directory"):
			page.Dirs = append(page.Dirs, strings.TrimSuffix(url, "/"))
		case isDir:
			page.Dirs = append(page.Dirs, url)
		default:
			page.Objects = append(page.Objects, m.listed(m.current[url].Object))
		}
	}
	return page
}

func (m *model) listed(o inputformat.Object) inputformat.Object {
	switch m.quirk {
	case "lists no sizes":
		o.Size = 0
	case "lists no times":
		o.Modified = time.Time{}
	case "lists no ETags":
		o.ETag = ""
	case "lists a plus as a space":
		o.URL = strings.ReplaceAll(o.URL, "+", " ")
	}
	return o
}

func (m *model) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if err := m.ended(ctx, "Get"); err != nil {
		return nil, err
	}
	v, err := m.pinned(o)
	if err != nil {
		return nil, err
	}
	switch m.quirk {
	case "takes end as inclusive":
		end++
	case "starts at 0":
		start, end = 0, end-start
	case "cuts long bodies":
		end = min(end, start+1<<16)
	}
	r := m.reader(ctx, v.data[min(start, v.Size):min(end, v.Size)])
	switch m.quirk {
	case "has undated bodies":
		return io.NopCloser(r), nil
	case "dates a body from the request":
		return body{r, o.Modified}, nil
	}
	return body{r, v.Modified}, nil
}

func (m *model) pinned(o inputformat.Object) (*version, error) {
	v := m.find(o.URL)
	switch {
	case o.ETag == inputformat.AnyETag && v != nil && o.Size == v.Size && !m.has("knows no AnyETag"):
		return v, nil
	case m.has("keeps versions"):
		return m.all[o.VersionID], nil
	case v == nil && m.has("calls the deleted unavailable"):
		return nil, inputformat.ErrUnavailable
	case v == nil:
		return nil, inputformat.ErrNotFound
	case m.has("pins by time") && !o.Modified.Equal(v.Modified):
		return nil, inputformat.ErrChanged
	case o.ETag == v.ETag, o.ETag == "", m.has("pins nothing"), m.has("pins by size") && o.Size == v.Size:
		return v, nil
	case m.has("has its own changed"):
		return nil, errors.New("precondition failed")
	}
	return nil, inputformat.ErrChanged
}

func (m *model) reader(ctx context.Context, data []byte) io.Reader {
	r := bytes.NewReader(data)
	switch m.quirk {
	case "Get ignores its context":
		return r
	case "ends with its last bytes":
		return iotest.DataErrReader(r)
	case "wraps io.EOF":
		return io.MultiReader(r, iotest.ErrReader(fmt.Errorf("model: %w", io.EOF)))
	case "fails its checksum":
		return io.MultiReader(r, iotest.ErrReader(inputformat.ErrUnverified))
	case "ends a cancelled body quietly":
		return cancellable{ctx, r, io.EOF}
	case "shares a cursor":
		m.mu.Lock()
		defer m.mu.Unlock()
		m.shared.Reset(data)
		return m.shared
	}
	return cancellable{ctx, r, context.Canceled}
}

type cancellable struct {
	ctx context.Context
	r   io.Reader
	err error // once ctx has ended
}

func (c cancellable) Read(p []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, c.err
	}
	return c.r.Read(p)
}

type body struct {
	io.Reader
	modified time.Time
}

func (b body) Modified() time.Time { return b.modified }
func (body) Close() error          { return nil }
