package fonts

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
)

// Summary tells the fonts of some folders from others, wherever the folders are.
type Summary struct {
	Files  int
	Digest string // of their names and sizes, in the order in which they are read
}

// Summarize looks at the files that [ReadFolder] would read.
func Summarize(folders ...string) (summary Summary, err error) {
	for _, folder := range folders {
		files := os.DirFS(folder)
		err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !isFontFile(entry) {
				return err
			}
			info, err := fs.Stat(files, path)
			if err == nil {
				summary.Files++
				summary.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, summary.Digest, entry.Name(), "/", info.Size())))
			}
			return err
		})
		if err != nil {
			return Summary{}, fmt.Errorf("font folder %s: %w", folder, err)
		}
	}
	return summary, nil
}
