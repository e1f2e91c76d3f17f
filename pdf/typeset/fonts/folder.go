package fonts

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
)

var extensions = []string{".ttf", ".ttc", ".otf", ".otc"}

// described is a face with what its file says of it.
type described struct {
	font.Description
	face *Face
}

// ReadFolder reads the fonts in and below a folder, and returns their families in the order of the files' names.
func ReadFolder(folder string) ([]*Family, error) {
	var names []string
	members := map[string][]described{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !isFontFile(entry) {
			return err
		}
		faces, err := readFile(filepath.Join(folder, path))
		if err != nil {
			return fmt.Errorf("cannot use %s: %w", path, err)
		}
		for _, face := range faces {
			if members[face.Family] == nil {
				names = append(names, face.Family)
			}
			members[face.Family] = append(members[face.Family], face)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("font folder %s: %w", folder, err)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("font folder %s holds no font (%s)", folder, strings.Join(extensions, ", "))
	}
	families := make([]*Family, len(names))
	for i, name := range names {
		families[i] = familyOf(members[name])
	}
	return families, nil
}

// isFontFile passes over hidden files, such as the "._" companions in an archive made on macOS.
func isFontFile(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return !entry.IsDir() && !strings.HasPrefix(name, ".") && slices.Contains(extensions, filepath.Ext(name))
}

func readFile(path string) ([]described, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	collection, err := ot.NewLoaders(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	faces := make([]described, len(collection))
	for i, file := range collection {
		faces[i].Description, _ = font.Describe(file, nil)
		if faces[i].face, err = readFace(file); err != nil {
			return nil, err
		}
	}
	return faces, nil
}

func familyOf(members []described) *Family {
	regular, bold := nearest(members, font.WeightNormal), nearest(members, font.WeightBold)
	family := emboldened(func() *Face { return regular })
	if bold != regular {
		family.Bold = func() *Face { return bold }
	}
	return family
}

// nearest prefers an upright face, then one of normal width, then the nearest weight.
func nearest(members []described, weight font.Weight) *Face {
	distance := func(a, b float32) float32 { return max(a-b, b-a) }
	return slices.MinFunc(members, func(a, b described) int {
		return cmp.Or(
			cmp.Compare(a.Aspect.Style, b.Aspect.Style),
			cmp.Compare(distance(float32(a.Aspect.Stretch), 1), distance(float32(b.Aspect.Stretch), 1)),
			cmp.Compare(distance(float32(a.Aspect.Weight), float32(weight)), distance(float32(b.Aspect.Weight), float32(weight))),
		)
	}).face
}
