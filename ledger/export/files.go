package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"vidimus/ledger"
)

const (
	// Finder adds a file for each one that it packs.
	maxFiles = 2*ledger.MaxExportEntries + 100
	// MaxPDFBytes is far above what the service can issue.
	MaxPDFBytes = 1 << 30
)

// A file is in an archive or in a folder.
type file struct {
	name string // with slashes
	size int64

	offset, packed int64 // its place in an archive
	crc            uint32
	deflated       bool

	listed bool // the ledger or the format accounts for it
}

// Files are those of an export.
type Files struct {
	all     []file // by name
	top     string // the folder among them that holds the export, with its slash, or empty
	ignored int
	open    func(*file) (io.ReadCloser, error)
}

var errTooManyFiles = errors.New("it has far more files than an export can have")

// InFolder lists an export that has been unpacked.
func InFolder(dir string) (*Files, error) {
	files := &Files{open: func(f *file) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, f.name)) }}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return fmt.Errorf("%q is a link or a device, and an export has only files", name)
		}
		if len(files.all) == maxFiles {
			return errTooManyFiles
		}
		info, err := entry.Info()
		if err == nil {
			files.all = append(files.all, file{name: name, size: info.Size()})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return files, files.index()
}

// IsClutter reports whether a file is one that Finder or Explorer leaves in any folder.
func IsClutter(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "._") || slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini"}, base)
}

// index sorts the files, and finds the export among them: whoever packs it again may put a folder around it.
func (files *Files) index() error {
	count := len(files.all)
	files.all = slices.DeleteFunc(files.all, func(f file) bool { return IsClutter(f.name) })
	files.ignored = count - len(files.all)
	slices.SortFunc(files.all, func(a, b file) int { return strings.Compare(a.name, b.name) })
	found := false
	for i, f := range files.all {
		if i > 0 && f.name == files.all[i-1].name {
			return ambiguous("it has two files named %.200q", f.name)
		}
		if dir, base := path.Split(f.name); base == ledger.LedgerFile || base == ledger.StatementFile {
			if found && dir != files.top {
				return fmt.Errorf("it has exports in both %.200q and %.200q: put each in a folder of its own, and verify the folders", "./"+files.top, "./"+dir)
			}
			files.top, found = dir, true
		}
	}
	return nil
}

// claim returns a file of the export, or nil, and notes that it is accounted for.
func (files *Files) claim(name string) *file {
	i, found := slices.BinarySearchFunc(files.all, files.top+name, func(f file, name string) int { return strings.Compare(f.name, name) })
	if !found {
		return nil
	}
	files.all[i].listed = true
	return &files.all[i]
}

func (files *Files) read(f *file) ([]byte, error) {
	if f.size > MaxPDFBytes {
		return nil, errors.New("it is larger than the limit of 1 GiB")
	}
	reader, err := files.open(f)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	content := make([]byte, f.size)
	if _, err := io.ReadFull(reader, content); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(reader, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return nil, errors.Join(errors.New("it does not end where it should"), err)
	}
	return content, nil
}
