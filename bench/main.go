//go:build unix

// Command bench races the library, with default settings, against DuckDB, Polars, the plain SDK
// and other peers. It makes its own data, and leaves out the races whose peers are not installed.
//
//	go run ./bench                            # every race, against a simulated S3
//	go run ./bench -scale 0.1 text-far bzip2  # some, on less data
//	go run ./bench -serial json-nested        # how much of a read only one core can do
//	go run ./bench -target s3://bucket/tmp/   # against MinIO or S3, as the environment says
//
// With -target it writes several GiB there, and leaves them. The store and each
// contestant run as processes of their own.
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// roleVariable makes this program act as a store or as a contestant.
const roleVariable = "INPUTFORMAT_BENCH_ROLE"

// workVariable names the directory for files that several races use.
const workVariable = "INPUTFORMAT_BENCH_WORK"

type settings struct {
	target string
	scale  float64
	runs   int
}

func main() {
	log.SetFlags(0)
	if role := os.Getenv(roleVariable); role != "" {
		if err := play(role, os.Args[1:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	var s settings
	flag.StringVar(&s.target, "target", "", "put the data under this s3:// `prefix`, in place of a simulated store")
	flag.Float64Var(&s.scale, "scale", 1, "multiply the amount of data")
	flag.IntVar(&s.runs, "runs", 5, "alternating runs of each race; the median ratio counts")
	chartFile := flag.String("chart", "", "draw the ratios in this SVG `file`")
	serial := flag.Bool("serial", false, "profile our side, and print the share of its serial stages")
	flag.Parse()
	if *serial {
		if err := s.printSerial(os.Stdout, flag.Args()); err != nil {
			log.Fatal(err)
		}
		return
	}
	results, err := s.runAll(os.Stdout, flag.Args())
	if err == nil && *chartFile != "" {
		err = os.WriteFile(*chartFile, chart(results), 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// lap is one run of one contestant.
type lap struct {
	time, cpu time.Duration
	peakMiB   int64
	report
}

type result struct {
	name, peer   string
	ours, theirs lap
	stored       int64
}

func (r result) ratio() float64 { return r.theirs.time.Seconds() / r.ours.time.Seconds() }

// choose returns the races of some names, or all, if their peers are installed.
func choose(names []string) (chosen []race, _ error) {
	for _, name := range names {
		if !slices.ContainsFunc(races, func(r race) bool { return r.name == name }) {
			return nil, fmt.Errorf("no race is called %q", name)
		}
	}
	for _, r := range races {
		if len(names) > 0 && !slices.Contains(names, r.name) {
			continue
		}
		if why := r.missing(); why != "" {
			log.Printf("%s is left out: %s", r.name, why)
			continue
		}
		chosen = append(chosen, r)
	}
	return chosen, nil
}

// missing says which program the race lacks, or returns "".
func (r race) missing() (why string) {
	for _, peer := range r.peers {
		if peer.program != nil {
			why = cmp.Or(why, peer.program.missing())
		}
	}
	for _, p := range r.needs {
		why = cmp.Or(why, p.missing())
	}
	return why
}

// prepare makes the directory of workVariable, and builds the command there if some race runs it.
func prepare(chosen []race) (cleanUp func(), _ error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return func() {}, err
	}
	err = errors.Join(os.Setenv(workVariable, dir), os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH")))
	if err == nil && slices.ContainsFunc(chosen, func(r race) bool { return r.ours.program != nil }) {
		_, err = runIn("", "go", "build", "-o", dir, "github.com/inputformat/inputformat/cmd/s3input")
	}
	return func() { _ = os.RemoveAll(dir) }, err
}

func (s settings) runAll(out io.Writer, names []string) (results []result, _ error) {
	chosen, err := choose(names)
	if err != nil {
		return nil, err
	}
	cleanUp, err := prepare(chosen)
	defer cleanUp()
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(out, "| Race | Peer | Ratio | Seconds | CPU seconds | Peak MiB | Requests | Fetched / stored |\n|---|---|--:|--:|--:|--:|--:|--:|")
	for _, r := range chosen {
		got, err := s.run(r)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, err)
		}
		results = append(results, got)
		ours, theirs := got.ours, got.theirs
		fmt.Fprintf(out, "| %s | %s | %.2f× | %.2f (%.2f) | %.2f (%.2f) | %d (%d) | %d | %.3f |\n", r.name, got.peer, got.ratio(),
			ours.time.Seconds(), theirs.time.Seconds(), ours.cpu.Seconds(), theirs.cpu.Seconds(), ours.peakMiB, theirs.peakMiB,
			ours.requests, float64(ours.bytes)/float64(max(got.stored, 1)))
	}
	return results, nil
}

func self(role string, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	return cmd
}

// repeat starts a race's store, and calls a function once for each run.
func (s settings) repeat(r race, run func(dataset) error) (err error) {
	store := self("store", r.name, fmt.Sprint(s.scale), s.target)
	stay, _ := store.StdinPipe()
	announcement, _ := store.StdoutPipe()
	if err := store.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stay.Close(), store.Wait()) }()
	var data dataset
	err = data.read(bufio.NewReader(announcement))
	for i := 0; i < max(s.runs, 1) && err == nil; i++ {
		err = run(data)
	}
	return err
}

// run returns the median pair of runs against the fastest peer. A peer that takes three times as long as another runs only once.
func (s settings) run(r race) (result, error) {
	pairs := make([][]result, len(r.peers))
	fastest := time.Duration(math.MaxInt64)
	err := s.repeat(r, func(data dataset) error {
		ours, err := timed(r.ours, data)
		for i := 0; i < len(r.peers) && err == nil; i++ {
			if len(pairs[i]) == 0 || pairs[i][0].theirs.time/3 < fastest {
				var theirs lap
				theirs, err = timed(r.peers[i], data)
				pairs[i], fastest = append(pairs[i], result{r.name, r.peers[i].name, ours, theirs, data.Bytes}), min(fastest, theirs.time)
			}
		}
		return err
	})
	if err != nil {
		return result{}, err
	}
	byRatio := func(a, b result) int { return cmp.Compare(a.ratio(), b.ratio()) }
	var medians []result
	for _, ofPeer := range pairs {
		slices.SortFunc(ofPeer, byRatio)
		medians = append(medians, ofPeer[(len(ofPeer)-1)/2])
	}
	return slices.MinFunc(medians, byRatio), nil
}

// timed runs a contestant, and checks its answer.
func timed(c contestant, data dataset) (l lap, _ error) {
	cmd := self(c.name, data.Race, data.Prefix)
	parse := func(out *tail, l *lap) error { return out.scan(&l.answer, &l.requests, &l.bytes) }
	if p := c.program; p != nil {
		cmd, parse = exec.Command(p.name, p.args(data)...), p.parse
		cmd.Env, cmd.Stderr = os.Environ(), os.Stderr
	}
	var output tail
	cmd.Env, cmd.Stdout = append(cmd.Env, data.Env...), &output
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return l, fmt.Errorf("%s: %w", c.name, err)
	}
	l.time, l.peakMiB = time.Since(began), int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)>>10 //nolint:unconvert // its type varies
	l.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if runtime.GOOS == "darwin" {
		l.peakMiB >>= 10
	}
	if err := parse(&output, &l); err != nil {
		return l, fmt.Errorf("%s: %w", c.name, err)
	}
	if want := c.want(data); l.answer != want {
		return l, fmt.Errorf("%s answered %d, not %d", c.name, l.answer, want)
	}
	return l, nil
}

// tail consumes a pipe as wc -l would, and keeps its end.
type tail struct {
	lines int64
	end   []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 200
	t.lines += int64(bytes.Count(p, []byte("\n")))
	t.end = append(t.end[max(0, len(t.end)-kept):], p[max(0, len(p)-kept):]...)
	return len(p), nil
}

// scan reads values from the last line.
func (t *tail) scan(values ...any) error {
	text := strings.TrimSuffix(string(t.end), "\n")
	_, err := fmt.Sscan(text[strings.LastIndexByte(text, '\n')+1:], values...)
	return err
}
