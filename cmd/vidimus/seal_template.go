package main

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"vidimus/evidence"
)

// sealTemplate is the document that seal puts each task's PDFs into. Its values stay as they were written.
type sealTemplate struct {
	Title jsontext.Value   `json:"title,case:ignore"`
	Files []jsontext.Value `json:"files,case:ignore"`
	Rest  jsontext.Value   `json:",embed"`

	parts []evidence.Part
}

// read takes the members of --document, and checks them once for all tasks.
func (t *sealTemplate) read(file inputFile) error {
	source, err := file.read()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(source, []byte("\ufeff")), t); err != nil {
		_, cause := evidence.Parse(source, t.parts...) // which says it better
		return cmp.Or(cause, err)
	}
	_, err = t.parse("untitled")
	return err
}

func (t sealTemplate) parse(defaultTitle string) (doc *evidence.Document, err error) {
	if t.Title == nil || t.Title.Kind() == 'n' {
		if t.Title, err = jsontext.AppendQuote(nil, defaultTitle); err != nil {
			return nil, err
		}
	}
	source, err := json.Marshal(t, jsontext.PreserveRawStrings(true))
	if err != nil {
		return nil, err
	}
	return evidence.Parse(source, t.parts...)
}

// fill returns the document whose first files are the task's.
func (t sealTemplate) fill(task renderTask) (*evidence.Document, error) {
	var names []string
	var files []jsontext.Value
	t.parts = slices.Clip(t.parts)
	for size, i := 0, 0; i < len(task.files) && size <= evidence.MaxRequestBytes; i++ { // the parser names the limit
		file := task.files[i]
		name, content, err := readToSeal(file)
		if err != nil {
			return nil, task.about(file, err)
		}
		part := "=" + strconv.Itoa(i) // no name that --part can give
		quoted, _ := jsontext.AppendQuote(nil, name)
		files = append(files, fmt.Appendf(nil, `{"name":%s,"media_type":"application/pdf","part":%q,"show":"before"}`, quoted, part))
		t.parts, names, size = append(t.parts, evidence.Part{Name: part, Content: content}), append(names, name), size+len(content)
	}
	t.Files = append(files, t.Files...)
	doc, err := t.parse(strings.Join(names, ", "))
	if invalid, ok := errors.AsType[*evidence.InvalidError](err); ok {
		// The user wrote none of this JSON that could be wrong, so the errors name files instead of pointing into it.
		for i, field := range invalid.Errors {
			invalid.Errors[i].Pointer = ""
			var n int
			if _, err := fmt.Sscanf(field.Pointer, "/files/%d", &n); err == nil && n < len(files) {
				invalid.Errors[i].Detail = task.about(task.files[n], errors.New(field.Detail)).Error()
			}
		}
	}
	return doc, err
}

func readToSeal(file inputFile) (name string, content []byte, err error) {
	if name = filepath.Base(file.path); file.path == standardStream {
		name = "document.pdf"
	}
	if !utf8.ValidString(name) {
		return "", nil, errors.New("its name is not UTF-8, and so cannot be printed; rename it")
	}
	content, err = file.read()
	return name, content, err
}

// about adds the file's path to an error, unless the report names it already.
func (t renderTask) about(file inputFile, err error) error {
	if len(t.files) == 1 {
		return err
	}
	return fmt.Errorf("%s: %w", file.path, err)
}
