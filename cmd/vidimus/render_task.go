package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"vidimus/evidence"
)

// standardStream stands for standard input or output in the place of a path.
const standardStream = "-"

const pdfHeader = "%PDF-"

// renderTask is one document and the place of its PDF.
type renderTask struct {
	input, output string
	size          int64
	mode          fs.FileMode // of the PDF, which is as private as its document
	target        string      // where the output leads, if it is a link
	existing      fs.FileInfo // of what is there already, or nil
	keep          bool        // what is there may not be replaced
	err           error       // why the task cannot be done, if that is known beforehand
}

// planRendering decides every PDF's place before any is written, so that none can take another's.
func planRendering(inputs []string, output string, force bool) (tasks []renderTask, toFolder bool, err error) {
	tasks, hasFolder, err := findDocuments(inputs)
	if err != nil {
		return nil, false, err
	}
	if output == "" {
		return nil, false, usageError{errors.New("--output is empty")}
	}
	existing, err := os.Stat(output)
	isFolder := err == nil && existing.IsDir() || os.IsPathSeparator(output[len(output)-1])
	switch {
	case !isFolder && len(tasks) == 1 && !hasFolder:
		if err := tasks[0].setOutput(output, true); err != nil {
			return nil, false, usageError{err}
		}
		return tasks, false, nil
	case !isFolder && (err == nil || output == standardStream || strings.EqualFold(filepath.Ext(output), ".pdf")):
		return nil, false, usageError{fmt.Errorf("-o %s names one file, but several documents need a folder", output)}
	}
	return tasks, true, placeInFolder(tasks, output, force)
}

func findDocuments(inputs []string) (tasks []renderTask, hasFolder bool, err error) {
	for _, input := range inputs {
		task, isFolder := newRenderTask(input)
		if !isFolder {
			tasks = append(tasks, task)
			continue
		}
		entries, err := os.ReadDir(input)
		if err != nil {
			return nil, false, err
		}
		before := len(tasks)
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".json") && name[0] != '.' && !entry.IsDir() {
				task, _ := newRenderTask(filepath.Join(input, name))
				tasks = append(tasks, task)
			}
		}
		if hasFolder = true; len(tasks) == before {
			return nil, false, fmt.Errorf("%s holds no .json file", input)
		}
	}
	return tasks, hasFolder, nil
}

func newRenderTask(input string) (task renderTask, isFolder bool) {
	task = renderTask{input: input, mode: 0o600}
	if input == standardStream {
		return task, false
	}
	info, err := os.Stat(input)
	if err != nil {
		task.err = errors.Unwrap(err) // the report names the path
		return task, false
	}
	task.size, task.mode = info.Size(), task.mode|info.Mode().Perm()&0o044
	return task, info.IsDir()
}

// setOutput fails for a file that is not a PDF, which guards against "-o *.json" and the like.
func (t *renderTask) setOutput(output string, replace bool) (err error) {
	t.output = output
	info, err := os.Lstat(output)
	if output == standardStream || err != nil { // the write will report anything but its absence
		return nil
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		if t.target, err = followLinks(output); err != nil {
			return err
		}
		if info, err = os.Stat(output); err != nil {
			return nil
		}
	}
	if t.existing, t.keep = info, !replace; !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	file, err := os.Open(output)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(pdfHeader))))
	if err == nil && string(start) != pdfHeader {
		return fmt.Errorf("writing %s would replace a file that is not a PDF", output)
	}
	return err
}

// followLinks returns the absolute path that a write would reach. Unlike filepath.EvalSymlinks, it allows that no
// file is there yet.
func followLinks(path string) (string, error) {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		next, err := os.Readlink(filepath.Join(folder, name))
		if err != nil {
			return filepath.Abs(filepath.Join(folder, name))
		}
		if path = next; !filepath.IsAbs(next) {
			path = folder + string(filepath.Separator) + next // Join would cancel ".." against a link
		}
	}
	return "", fmt.Errorf("the link %s leads in a circle", path)
}

func placeInFolder(tasks []renderTask, folder string, force bool) error {
	resolved, _ := followLinks(filepath.Clean(folder)) // a folder that does not exist holds no links
	inputs := map[string]string{}                      // by the PDF's path in lower case, since some file systems know no case
	for i := range tasks {
		task := &tasks[i]
		if task.input == standardStream {
			return usageError{errors.New("standard input has no name for its PDF; give -o a file")}
		}
		name := filepath.Base(task.input)
		if extension := filepath.Ext(name); strings.EqualFold(extension, ".json") {
			name = strings.TrimSuffix(name, extension)
		}
		task.err = cmp.Or(task.err, task.setOutput(filepath.Join(folder, name+".pdf"), force))
		path := strings.ToLower(cmp.Or(task.target, filepath.Join(resolved, name+".pdf")))
		if other, taken := inputs[path]; taken {
			return usageError{fmt.Errorf("%s and %s would both become %s; rename one, or render them to different folders",
				other, task.input, cmp.Or(task.target, task.output))}
		}
		inputs[path] = task.input
	}
	return nil
}

// read stops one byte past the limit, which is enough for the parser to name it.
func (t renderTask) read() ([]byte, error) {
	file := os.Stdin
	if t.input != standardStream {
		var err error
		if file, err = os.Open(t.input); err != nil {
			return nil, errors.Unwrap(err)
		}
		defer file.Close()
	}
	content := bytes.NewBuffer(make([]byte, 0, min(t.size, evidence.MaxRequestBytes+1)+bytes.MinRead))
	_, err := content.ReadFrom(io.LimitReader(file, evidence.MaxRequestBytes+1))
	return content.Bytes(), err
}
