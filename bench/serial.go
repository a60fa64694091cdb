//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"strconv"
)

// profileVariable names the file for a contestant's CPU profile.
const profileVariable = "INPUTFORMAT_BENCH_PROFILE"

// serialStages are the parts of reading one object that only one core can do at a time. Each is the
// samples of a profile that have a function of one kind on their stack, and none of another.
var serialStages = []struct{ name, within, notWithin string }{
	{"Inflating", inflating, "^$"},
	{"Cutting", `inputformat\.\(\*(cutter|batch.*)\)\.(take|fill)$|tabular\.\(\*feed\)\.(read|hold)$`, inflating + `|column\.\(\*pages\)\.beginEarly\.func1$`},
	{"Delivering", `^main\..*sum|inputformat\.\(\*scan.*\)\.read$`, `ordered\.\(\*Queue.*\)\.run$|inputformat\.\(\*cutter\)\.take$|tabular\.\(\*feed\)\.hold$`},
}

const inflating = `codec\.\(\*stream\)\.decodeInto$`

// profile starts one if that is asked for.
func profile() (stop func(), _ error) {
	name := os.Getenv(profileVariable)
	if name == "" {
		return func() {}, nil
	}
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	return pprof.StopCPUProfile, pprof.StartCPUProfile(file)
}

// printSerial prints how much of our CPU time in some races each serial stage takes.
func (s settings) printSerial(out io.Writer, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	cleanUp, err := prepare(chosen)
	defer cleanUp()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "| Race | Inflating | Cutting | Delivering |\n|---|--:|--:|--:|")
	for _, r := range chosen {
		shares, err := s.serialShares(r)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		fmt.Fprintf(out, "| %s | %.0f%% | %.0f%% | %.0f%% |\n", r.name, shares[0], shares[1], shares[2])
	}
	return nil
}

func (s settings) serialShares(r race) (percents []float64, _ error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var profiles []string
	err = s.repeat(r, func(data dataset) error {
		profiles = append(profiles, filepath.Join(dir, strconv.Itoa(len(profiles))))
		data.Env = append(data.Env, profileVariable+"="+profiles[len(profiles)-1])
		_, err := timed(r.ours, data)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, stage := range serialStages {
		percent, err := percentOf(profiles, stage.within, stage.notWithin)
		if err != nil {
			return nil, err
		}
		percents = append(percents, percent)
	}
	return percents, nil
}

var accountedFor = regexp.MustCompile(`accounting for \S+, ([\d.]+)% of`)

func percentOf(profiles []string, within, notWithin string) (float64, error) {
	args := append([]string{"tool", "pprof", "-top", "-nodefraction=0", "-focus", within, "-ignore", notWithin}, profiles...)
	out, err := exec.Command("go", args...).CombinedOutput()
	found := accountedFor.FindSubmatch(out)
	if err != nil || found == nil {
		return 0, fmt.Errorf("go tool pprof: %s", out)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}
