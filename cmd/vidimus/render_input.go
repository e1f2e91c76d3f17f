package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"vidimus/evidence"
)

// inputFile is a file that a PDF is made from.
type inputFile struct {
	path string
	info fs.FileInfo // nil if err is set
	err  error       // without the path, which the report names
}

func statInput(path string) inputFile {
	info, err := os.Stat(path)
	if path == standardStream {
		info, err = os.Stdin.Stat()
	}
	return inputFile{path: path, info: info, err: errors.Unwrap(err)}
}

// read stops one byte past the limit, which is enough for the parser to name it.
func (f inputFile) read() ([]byte, error) {
	if f.err != nil {
		return nil, f.err
	}
	file := os.Stdin
	if f.path != standardStream {
		var err error
		if file, err = os.Open(f.path); err != nil {
			return nil, errors.Unwrap(err)
		}
		defer file.Close()
	}
	content := bytes.NewBuffer(make([]byte, 0, min(f.info.Size(), evidence.MaxRequestBytes+1)+bytes.MinRead))
	_, err := content.ReadFrom(io.LimitReader(file, evidence.MaxRequestBytes+1))
	return content.Bytes(), err
}

// readParts reads the files of --part NAME=FILE.
func readParts(flags []string) (parts []evidence.Part, files []inputFile, err error) {
	for _, flag := range flags {
		name, path, _ := strings.Cut(flag, "=")
		if name == "" || path == "" || name == evidence.DocumentPart {
			return nil, nil, usageError{fmt.Errorf(`--part %s: give the name that the document has under "part", and a file, `+
				"as in --part contract=lease.pdf; no part may be called %s", flag, evidence.DocumentPart)}
		}
		file := statInput(path)
		content, err := file.read()
		if err != nil {
			return nil, nil, fmt.Errorf("--part %s: %w", flag, err)
		}
		parts, files = append(parts, evidence.Part{Name: name, Content: content}), append(files, file)
	}
	return parts, files, nil
}

// checkStandardInput fails if more than one of the files is standard input, since only the first would get anything.
func checkStandardInput(files []inputFile) error {
	count := 0
	for _, file := range files {
		if file.path == standardStream {
			count++
		}
	}
	if count > 1 {
		return usageError{errors.New("- is given twice, but standard input can be read only once")}
	}
	return nil
}
