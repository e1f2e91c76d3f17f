package main

import (
	"bytes"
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

// renderTask is one document and the place of its PDF.
type renderTask struct {
	input, output string
	size          int64
	mode          fs.FileMode // of the PDF, which is as private as its document
	inPlace       bool        // the output is a device, a pipe or a link, which must be written to and not replaced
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
		tasks[0].aimAt(output)
		return tasks, false, checkReplaceable(output)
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

func (t *renderTask) aimAt(output string) (exists bool) {
	info, err := os.Lstat(output)
	t.output, t.inPlace = output, err == nil && !info.Mode().IsRegular()
	return err == nil
}

// checkReplaceable guards against "-o *.json" and the like: only a PDF gives way to a new one.
func checkReplaceable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		content, err := os.ReadFile(path)
		if err == nil && !bytes.HasPrefix(content, []byte("%PDF-")) {
			return usageError{fmt.Errorf("-o %s would replace a file that is not a PDF", path)}
		}
		return err
	}
	return nil
}

func placeInFolder(tasks []renderTask, folder string, force bool) error {
	inputs := map[string]string{} // by the PDF's name in lower case, since some file systems know no case
	for i := range tasks {
		task := &tasks[i]
		if task.input == standardStream {
			return usageError{errors.New("standard input has no name for its PDF; give -o a file")}
		}
		name := filepath.Base(task.input)
		if extension := filepath.Ext(name); strings.EqualFold(extension, ".json") {
			name = strings.TrimSuffix(name, extension)
		}
		exists := task.aimAt(filepath.Join(folder, name+".pdf"))
		if other, taken := inputs[strings.ToLower(name)]; taken {
			return usageError{fmt.Errorf("%s and %s would both become %s; rename one, or render them to different folders",
				other, task.input, task.output)}
		}
		inputs[strings.ToLower(name)] = task.input
		if exists && !force && task.err == nil {
			task.err = fmt.Errorf("%s exists already; --force replaces it", task.output)
		}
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
