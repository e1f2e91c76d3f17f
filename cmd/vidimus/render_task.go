package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// standardStream stands for standard input or output in the place of a path.
const standardStream = "-"

const pdfHeader = "%PDF-"

// renderTask is one document and the place of its PDF.
type renderTask struct {
	files         []inputFile // that only this PDF is made from
	input, output string      // as the report names them
	size          int64
	mode          fs.FileMode // of the PDF, which is as private as any file that it is made from
	target        string      // where the output leads, if it is a link
	existing      fs.FileInfo // of what is there already, or nil
	keep          bool        // what is there may not be replaced
	err           error       // why the task cannot be done, if that is known beforehand
}

// renderPlan decides every PDF's place before any is written, so that none can take another's, or an input's.
type renderPlan struct {
	extension string      // of the inputs that a folder stands for
	joins     bool        // several inputs may make one PDF
	shared    []inputFile // that every PDF is made from
	output    string
	force     bool

	tasks    []renderTask
	toFolder bool
}

func (p *renderPlan) build(inputs []string) error {
	files, hasFolder, err := findInputs(inputs, p.extension)
	if err = cmp.Or(err, checkStandardInput(slices.Concat(files, p.shared))); err != nil {
		return err
	}
	if p.output == "" {
		return usageError{errors.New("--output is empty")}
	}
	existing, err := os.Stat(p.output)
	isFolder := err == nil && existing.IsDir() || os.IsPathSeparator(p.output[len(p.output)-1])
	isFile := !isFolder && (err == nil || p.output == standardStream || strings.EqualFold(filepath.Ext(p.output), ".pdf"))
	switch {
	case !isFolder && len(files) == 1 && !hasFolder, isFile && p.joins:
		p.tasks = []renderTask{p.newTask(files)}
		if err := p.tasks[0].setOutput(p.output, true); err != nil {
			return usageError{err}
		}
	case isFile:
		return usageError{fmt.Errorf("-o %s names one file, but several documents need a folder", p.output)}
	default:
		p.toFolder, p.tasks = true, slices.Grow(p.tasks, len(files))
		for i := range files {
			p.tasks = append(p.tasks, p.newTask(files[i:i+1]))
		}
		if err := p.placeInFolder(); err != nil {
			return err
		}
	}
	return p.checkInputsStay(slices.Concat(files, p.shared))
}

func findInputs(paths []string, extension string) (files []inputFile, hasFolder bool, err error) {
	for _, path := range paths {
		if file := statInput(path); file.err != nil || !file.info.IsDir() {
			files = append(files, file)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, false, err
		}
		before := len(files)
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(filepath.Ext(name), extension) && name[0] != '.' && !entry.IsDir() {
				files = append(files, statInput(filepath.Join(path, name)))
			}
		}
		if hasFolder = true; len(files) == before {
			return nil, false, fmt.Errorf("%s holds no %s file", path, extension)
		}
	}
	return files, hasFolder, nil
}

func (p *renderPlan) newTask(files []inputFile) renderTask {
	task := renderTask{files: files, input: p.output, mode: 0o644}
	if len(files) == 1 {
		task.input, task.err = files[0].path, files[0].err
	}
	for _, file := range slices.Concat(files, p.shared) {
		if file.err != nil || file.path == standardStream {
			task.mode = 0o600
			continue
		}
		task.size, task.mode = task.size+file.info.Size(), task.mode&(0o600|file.info.Mode().Perm())
	}
	return task
}

// checkInputsStay fails if a PDF would be written over an input, by whatever name or link.
func (p *renderPlan) checkInputsStay(inputs []inputFile) error {
	type identity struct{ device, inode uint64 }
	identify := func(info fs.FileInfo) identity {
		stat := info.Sys().(*syscall.Stat_t)
		return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // it is narrower on macOS
	}
	paths := map[identity]string{}
	for _, input := range inputs {
		if input.err == nil && input.info.Mode().IsRegular() {
			paths[identify(input.info)] = input.path
		}
	}
	for _, task := range p.tasks {
		if task.existing == nil {
			continue
		}
		if path, isInput := paths[identify(task.existing)]; isInput {
			return usageError{fmt.Errorf("writing %s would replace the input %s; give -o another place", task.output, path)}
		}
	}
	return nil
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

func (p *renderPlan) placeInFolder() error {
	resolved, _ := followLinks(filepath.Clean(p.output)) // a folder that does not exist holds no links
	inputs := map[string]string{}                        // by the PDF's path in lower case, since some file systems know no case
	for i := range p.tasks {
		task := &p.tasks[i]
		if task.input == standardStream {
			return usageError{errors.New("standard input has no name for its PDF; give -o a file")}
		}
		name := filepath.Base(task.input)
		if extension := filepath.Ext(name); strings.EqualFold(extension, p.extension) {
			name = strings.TrimSuffix(name, extension)
		}
		task.err = cmp.Or(task.err, task.setOutput(filepath.Join(p.output, name+".pdf"), p.force))
		path := strings.ToLower(cmp.Or(task.target, filepath.Join(resolved, name+".pdf")))
		if other, taken := inputs[path]; taken {
			return usageError{fmt.Errorf("%s and %s would both become %s; rename one, or render them to different folders",
				other, task.input, cmp.Or(task.target, task.output))}
		}
		inputs[path] = task.input
	}
	return nil
}
