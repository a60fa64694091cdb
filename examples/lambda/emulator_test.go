//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// build compiles the job as it would be deployed.
func build(t *testing.T) (binary string) {
	if _, err := exec.LookPath("aws-lambda-rie"); err != nil && os.Getenv("S3TEST_REQUIRE_MINIO") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("this needs AWS's emulator, aws-lambda-rie, on PATH")
	}
	binary = filepath.Join(t.TempDir(), "bootstrap")
	cmd := exec.CommandContext(t.Context(), "go", "build", "-tags", "lambda.norpc", "-o", binary, ".")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}

// function is a binary under an emulator of its own, which takes one call at a time.
type function struct {
	cmd  *exec.Cmd
	url  string
	kill func()
}

func startFunction(t *testing.T, binary string, env ...string) *function {
	front, back := listen(t), listen(t)
	f := &function{url: "http://" + front.Addr().String() + "/2015-03-31/functions/function/invocations"}
	f.cmd = exec.Command("aws-lambda-rie", "--runtime-interface-emulator-address", front.Addr().String(), "--runtime-api-address", back.Addr().String(), binary)
	f.cmd.Env = append(os.Environ(), append(env, "OUTPUT_BUCKET=out", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=128")...)
	front.Close()
	back.Close()
	if err := f.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = f.cmd.Wait() // reports the kill
	}()
	f.kill = sync.OnceFunc(func() {
		for _, pid := range f.children() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		_ = f.cmd.Process.Kill()
		<-exited
	})
	t.Cleanup(f.kill)
	awaitListener(t, front.Addr().String(), exited)
	return f
}

// awaitListener waits for as long as the emulator lives.
func awaitListener(t *testing.T, address string, exited <-chan struct{}) {
	for {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
			return
		}
		select {
		case <-exited:
			t.Fatal("the emulator ended before it listened")
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func listen(t *testing.T) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// children are the processes that the emulator has started: the handler.
func (f *function) children() (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", f.cmd.Process.Pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			pid, _ := strconv.Atoi(field)
			pids = append(pids, pid)
		}
	}
	return pids
}

func (f *function) peakMiB() (peak int) {
	for _, pid := range f.children() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if m := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); m != nil {
			kiB, _ := strconv.Atoi(string(m[1]))
			peak = max(peak, kiB>>10)
		}
	}
	return peak
}

// invoke tells a failure by the body, since the emulator's status is always 200.
func (f *function) invoke(payload, answer any) error {
	encoded, _ := json.Marshal(payload)
	response, err := http.Post(f.url, "application/json", bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	err = json.Unmarshal(body, answer) // a timeout is plain text
	if err != nil || bytes.Contains(body, []byte(`"errorType"`)) {
		return fmt.Errorf("the function failed: %s", body)
	}
	return nil
}
