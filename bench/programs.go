//go:build unix

package main

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
)

// A program is a peer that has to be installed.
type program struct {
	name, variable string // of the command, and of a setting that it needs
	local          bool   // it reads a local copy of the data, which favours it
	args           func(dataset) []string
	parse          func(out *tail, l *lap) error
}

func (p *program) missing() string {
	if _, err := exec.LookPath(p.name); err != nil {
		return p.name + " is not installed"
	}
	if p.variable != "" && os.Getenv(p.variable) == "" {
		return p.variable + " is not set"
	}
	return ""
}

//go:embed Count.java
var countJava []byte

const hadoopVariable = "SEQFILE_HADOOP_CLASSPATH"

var (
	s5cmd = contestant{name: "s5cmd cat -c 32 -p 8", want: records, program: &program{
		name:  "s5cmd",
		args:  func(d dataset) []string { return []string{"cat", "-c", "32", "-p", "8", d.Prefix + d.FirstKey} },
		parse: countLinesOf,
	}}
	hadoop = contestant{name: "Hadoop, local file, no JVM start", want: records, program: &program{
		name: "java", variable: hadoopVariable, local: true,
		args: func(d dataset) []string {
			source := filepath.Join(d.Dir, "Count.java")
			_ = os.WriteFile(source, countJava, 0o600) // or java fails
			return []string{"-Dslf4j.internal.verbosity=ERROR", "-cp", os.Getenv(hadoopVariable), source, filepath.Join(d.Dir, d.FirstKey)}
		},
		parse: func(out *tail, l *lap) error { return out.scan(&l.answer, &l.time) },
	}}
)
