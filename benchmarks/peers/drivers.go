package peers

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"vidimus/benchmarks/rig"
)

const (
	driversDir   = "benchmarks/peers/drivers"
	fontsDir     = "pdf/typeset/fonts/files"
	documentFile = "document.json"

	pdfBox  = "java-pdfbox"
	goPlain = "go-plain"
)

// peer is a folder of driversDir, whose script `run` fetches its libraries on first use.
type peer struct{ folder, name string }

// The two that targets are set against come last, so that they run just before Vidimus does.
var all = []peer{
	{"typst", "Typst, unsigned"},
	{"python", "ReportLab + pyHanko"},
	{"node-pdfkit", "pdfkit + @libpdf/core"},
	{"node-libpdf", "@libpdf/core"},
	{goPlain, "fpdf + pdfsign, used plainly"},
	{pdfBox, "PDFBox + BouncyCastle"},
}

// result is the line that a driver prints.
type result struct {
	CPUMs  float64 `json:"cpu_ms_per_doc"`
	WallMs float64 `json:"wall_ms_per_doc"`
	Bytes  float64 `json:"bytes"`
}

// prepare returns a folder with a document, a key and the fonts that Vidimus draws with.
func prepare(ctx context.Context, r *rig.Rig) (string, error) {
	dir, err := r.Folder()
	if err != nil {
		return "", err
	}
	_, keyErr := rig.Finish(rig.Command(ctx, nil, filepath.Join(driversDir, "make-keys"), dir))
	return dir, errors.Join(keyErr, unpackFont(dir, "NotoSans-Regular.ttf"), unpackFont(dir, "NotoSans-Bold.ttf"),
		os.WriteFile(filepath.Join(dir, documentFile), r.Usual.Variation(0), 0o600))
}

func unpackFont(dir, name string) error {
	packed, err := os.ReadFile(filepath.Join(fontsDir, name+".zst"))
	if err != nil {
		return err
	}
	font, err := zstd.DecodeTo(nil, packed)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), font, 0o600)
}

// run has a peer draw and sign a document. PDFBox also takes a PDF, which it only signs.
func (p peer) run(ctx context.Context, r *rig.Rig, core rig.Cores, dir, input string, hurry bool) (measured result, err error) {
	cmd := rig.Command(ctx, core, filepath.Join(driversDir, p.folder, "run"),
		input, dir, filepath.Join(dir, p.folder+".pdf"), fmt.Sprint((measuredPeriods * r.Period).Seconds()))
	if cmd.Env = append(cmd.Env, "FONT_DIR="+dir, "WARMUP="); hurry {
		cmd.Env = append(cmd.Env, "WARMUP=0")
	}
	finished, err := rig.Finish(cmd)
	if err != nil {
		return measured, err
	}
	return measured, json.Unmarshal(finished.Output, &measured)
}
