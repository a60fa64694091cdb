package main

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets a pipe hold a whole batch, so that its two ends need not take turns for every 64 KiB.
func widenPipe(w io.Writer) {
	if file, isFile := w.(*os.File); isFile {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) }) // it may be no pipe
		}
	}
}
