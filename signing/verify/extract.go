package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"vidimus/internal/filename"
	"vidimus/internal/pdffile"
	"vidimus/signing/internal/sealed"
)

const (
	maxTreeNodes = 1 << 20
	factsName    = "evidence.json"
)

type attachment struct {
	name    string
	content []byte
	isFacts bool
}

// Extract writes the files that were embedded when the seal was made into a folder, and returns their paths.
// It writes nothing outside the folder, and replaces nothing in it. Those of a file that is not valid go into a
// subfolder, so that nobody who overlooks the exit status takes a forger's facts for verified ones.
func (r Report) Extract(dir string) ([]string, error) {
	if !r.Intact {
		return nil, errors.New("nothing is extracted from a file that is not intact")
	}
	if !r.Valid {
		dir = filepath.Join(dir, "not-valid")
	}
	attachments, err := attachmentsOf(r.document)
	if err != nil {
		return nil, fmt.Errorf("reading the embedded files: %w", err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var written []string
	taken := filename.Set{}
	for _, a := range attachments {
		name := taken.Add(a.name)
		if err := writeNew(root, name, a.content); err != nil {
			return written, err
		}
		written = append(written, filepath.Join(dir, name))
	}
	return written, nil
}

// attachmentsOf walks the EmbeddedFiles name tree (ISO 32000-1, 7.9.6). The facts come first, so that they keep their name.
// A submitted PDF that begins the file comes last, and whatever is attached within its bytes stays there.
func attachmentsOf(doc *sealed.Document) ([]attachment, error) {
	var facts, others, prefix []attachment
	file, prefixSize := doc.Revision, 0
	if stated := doc.Provenance; stated != nil && stated.PrefixSize > 0 {
		prefixSize, prefix = stated.PrefixSize, []attachment{{name: stated.PrefixName, content: file.Data[:stated.PrefixSize]}}
	}
	nodes := []pdffile.Value{file.Catalog().Get("Names").Get("EmbeddedFiles")}
	for i := 0; i < len(nodes); i++ {
		node := nodes[i].Resolve()
		if nodes = append(nodes, node.Get("Kids").Items()...); len(nodes) > maxTreeNodes {
			return nil, errors.New("their list loops")
		}
		for pair := node.Get("Names").Items(); len(pair) >= 2; pair = pair[2:] {
			spec := pair[1].Resolve()
			stream := spec.Get("EF").Get("F")
			if stream.Offset < prefixSize {
				continue
			}
			a := attachment{name: cmp.Or(spec.Get("UF").Text(), spec.Get("F").Text()), content: stream.Data()}
			// After a submitted PDF the facts are not the source of the pages, but a supplement to them.
			if a.isFacts = a.name == factsName && (prefixSize > 0 || spec.Get("AFRelationship").Is("Source")); a.isFacts {
				facts = append(facts, a)
			} else {
				others = append(others, a)
			}
		}
	}
	return slices.Concat(facts, others, prefix), file.Err()
}

// writeNew accepts a file that is there already only if it is the same.
func writeNew(root *os.Root, name string, content []byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		if present, err := root.ReadFile(name); err != nil || !bytes.Equal(present, content) {
			return fmt.Errorf("%s is there already with other content: extract into an empty folder", filepath.Join(root.Name(), name))
		}
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}
