// Package atomicfile replaces a local file all at once or, after any error or a crash, not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with the output of write. The output goes to a hidden file in the same directory,
// which is then renamed.
func Write(path string, write func(io.Writer) error) error { return place(path, write, Rename) }

// Create is like Write, but fails with [fs.ErrExist] if the file exists. On a file system without hard links it
// cannot check that.
func Create(path string, write func(io.Writer) error) error {
	return place(path, write, func(hidden, path string) error {
		if err := os.Link(hidden, path); errors.Is(err, fs.ErrExist) {
			return err
		}
		return Rename(hidden, path)
	})
}

func place(path string, write func(io.Writer) error, rename func(hidden, path string) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	out := bufio.NewWriter(file)
	if err := cmp.Or(write(out), out.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return rename(file.Name(), path)
}

// Rename is [os.Rename] with a new name that outlasts a power cut, on the systems that can sync a directory.
func Rename(from, path string) error {
	if err := os.Rename(from, path); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}
