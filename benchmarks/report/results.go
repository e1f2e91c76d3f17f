package report

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

// Results are the tables of one run.
type Results struct {
	Date    string   `json:"date"`
	Machine string   `json:"machine"`
	Tables  []*Table `json:"tables"`
}

// Begin describes this machine.
func Begin() (*Results, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, fmt.Errorf("the benchmarks need Linux: %w", err)
	}
	memory, err := proc.Meminfo()
	if err != nil {
		return nil, err
	}
	model := "an unnamed processor"
	if processors, err := proc.CPUInfo(); err == nil && len(processors) > 0 && processors[0].ModelName != "" {
		model = processors[0].ModelName
	}
	return &Results{
		Date: time.Now().UTC().Format(time.DateOnly),
		Machine: fmt.Sprintf("%d cores of %s, %.0f GiB, %s/%s, %s",
			runtime.NumCPU(), model, float64(*memory.MemTotal)/(1<<20), runtime.GOOS, runtime.GOARCH, runtime.Version()),
	}, nil
}

// Add prints a table and keeps it.
func (r *Results) Add(table *Table) {
	r.Tables = append(r.Tables, table)
	fmt.Println(table.Markdown())
}

// Missed says whether any target was.
func (r *Results) Missed() bool {
	return slices.ContainsFunc(r.Tables, func(table *Table) bool {
		return slices.ContainsFunc(table.Rows, func(row Row) bool { return row.Verdict == Missed })
	})
}

// Save writes the results as JSON.
func (r *Results) Save(path string) error {
	text, err := json.Marshal(r, jsontext.WithIndent(" "))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}
