package report

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// The manual's files, from the project's root.
const (
	resultsDir = "benchmarks/results"
	pagePath   = "docs/benchmarks.md"
	chartPath  = "docs/images/benchmarks.svg"
)

// place is where the page shows the results of one file of resultsDir.
var place = regexp.MustCompile(`(?s)(<!-- results: (\w+) -->\n).*?(<!-- end -->)`)

// Publish copies the results in a folder into the project, and writes the manual's tables and chart from all that it has.
func Publish(from, root string) error {
	fresh, err := filepath.Glob(filepath.Join(from, "*.json"))
	if err != nil {
		return err
	}
	for _, path := range fresh {
		results, err := load(path)
		if err != nil {
			return err
		}
		if err := results.Save(filepath.Join(root, resultsDir, filepath.Base(path))); err != nil {
			return err
		}
	}
	files, err := manual(root)
	for path, content := range files {
		if err := os.WriteFile(filepath.Join(root, path), content, 0o644); err != nil {
			return err
		}
	}
	return err
}

// manual returns the page and the chart as they should be, by their paths.
func manual(root string) (map[string][]byte, error) {
	page, err := os.ReadFile(filepath.Join(root, pagePath))
	if err != nil {
		return nil, err
	}
	files, done := map[string][]byte{}, 0
	var written []byte
	for _, at := range place.FindAllSubmatchIndex(page, -1) {
		results, err := load(filepath.Join(root, resultsDir, string(page[at[4]:at[5]])+".json"))
		if err != nil {
			return nil, err
		}
		written, done = append(written, page[done:at[3]]...), at[6]
		for _, table := range results.Tables {
			written = fmt.Appendf(written, "%s\n", table.Markdown())
			if table.Name == Charted {
				files[chartPath] = table.chart()
			}
		}
		written = fmt.Appendf(written, "Measured on %s, on %s.\n", results.Date, results.Machine)
	}
	files[pagePath] = append(written, page[done:]...)
	return files, nil
}

func load(path string) (*Results, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var results Results
	if err := json.Unmarshal(text, &results); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &results, nil
}
