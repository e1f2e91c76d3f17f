package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"vidimus/ledger"
	"vidimus/ledger/export"
	"vidimus/signing/verify"
)

const standardInput = "-"

// A verifyInput is one thing that gets a verdict: a PDF, an archive, or a folder that holds an unpacked export.
type verifyInput struct {
	path     string
	name     string // within the folder that it was found in, with that folder's own
	unpacked bool
	loose    bool // a PDF that was found in a folder
	err      error
}

// findVerifyInputs takes a file as it is, and looks through a folder for PDFs and exports.
func findVerifyInputs(path string) (inputs []verifyInput) {
	top := filepath.Base(path)
	if info, err := os.Stat(path); path == standardInput || err != nil || !info.IsDir() {
		return []verifyInput{{path: path, name: top}}
	}
	if absolute, err := filepath.Abs(path); err == nil {
		top = filepath.Base(absolute) // and never ".."
	}
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error { // each error becomes an input
		input := verifyInput{path: filepath.Join(path, name), name: filepath.Join(top, name), err: err}
		switch {
		case err != nil:
			inputs = append(inputs, input)
		case entry.IsDir() && holdsExport(input.path):
			input.unpacked = true
			inputs = append(inputs, input)
			return fs.SkipDir
		case !entry.IsDir() && !export.IsClutter(name) && (hasExtension(name, ".pdf") || hasExtension(name, ".zip")):
			input.loose = hasExtension(name, ".pdf")
			inputs = append(inputs, input)
		}
		return nil
	})
	if len(inputs) == 0 {
		return []verifyInput{{path: path, name: top, err: fmt.Errorf("the folder %s has no .pdf or .zip file", path)}}
	}
	return inputs
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// holdsExport asks for only one of an export's two own files, so that taking the other away does not make it a plain folder.
func holdsExport(dir string) bool {
	if _, err := os.Lstat(filepath.Join(dir, ledger.LedgerFile)); err == nil {
		return true
	}
	content, err := readPDF(filepath.Join(dir, ledger.StatementFile))
	return err == nil && verify.New(nil, nil).Verify(content, time.Now()).Statement != nil
}

// open returns the input's PDF, or else its archive, which the caller closes. A name that ends in .pdf is never taken
// for an export, since a viewer would not take it for one.
func (in verifyInput) open() (pdf []byte, archive *os.File, err error) {
	if in.err != nil {
		return nil, nil, in.err
	}
	if in.path == standardInput {
		return readStandardInput()
	}
	if info, err := os.Stat(in.path); err == nil && info.Mode().IsRegular() && !hasExtension(in.path, ".pdf") {
		file, err := os.Open(in.path)
		if err != nil {
			return nil, nil, err
		}
		if hasExtension(in.path, ".zip") || beginsAsArchive(bufio.NewReader(file)) {
			return nil, file, nil
		}
		file.Close()
	}
	pdf, err = readPDF(in.path)
	return pdf, nil, err
}

func beginsAsArchive(content *bufio.Reader) bool {
	start, _ := content.Peek(4) // reading it will meet the error again
	return export.IsArchive(start)
}

// readStandardInput keeps an archive in a file that has no name, since its directory comes last.
func readStandardInput() (pdf []byte, archive *os.File, err error) {
	content := bufio.NewReader(os.Stdin)
	if !beginsAsArchive(content) {
		if pdf, err = io.ReadAll(io.LimitReader(content, export.MaxPDFBytes+1)); len(pdf) > export.MaxPDFBytes {
			return nil, nil, errors.New("standard input is larger than the limit of 1 GiB")
		}
		return pdf, nil, err
	}
	if archive, err = os.CreateTemp("", "vidimus-export"); err != nil {
		return nil, nil, err
	}
	if err = os.Remove(archive.Name()); err == nil {
		_, err = io.Copy(archive, content)
	}
	if err != nil {
		return nil, nil, errors.Join(err, archive.Close())
	}
	return nil, archive, nil
}

func filesInArchive(archive *os.File) (*export.Files, error) {
	info, err := archive.Stat()
	if err != nil {
		return nil, err
	}
	return export.InArchive(archive, info.Size())
}
