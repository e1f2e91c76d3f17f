package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"vidimus/ledger/export"
	"vidimus/signing/verify"
)

type verifyCommand struct {
	Paths            []string `arg:"" name:"path" help:"PDFs, exports, folders of either, or - for standard input."`
	Trust            []string `sep:"none" placeholder:"FILE" help:"Root certificates to trust, such as the issuer's ca.pem. Repeatable."`
	TrustTSA         []string `name:"trust-tsa" sep:"none" placeholder:"FILE" help:"Root certificates to trust for timestamps, but not for seals. Repeatable."`
	SubmittedBy      *string  `placeholder:"NAME" help:"Fail a PDF that this client did not submit, and an export of any other client."`
	RequireTimestamp bool     `help:"Fail a PDF, or an export's statement, that has no trusted timestamp."`
	JSON             bool     `help:"Print one JSON object a line, for each file."`
	Extract          string   `placeholder:"DIR" help:"Write evidence.json and the other embedded files into DIR; for several PDFs, into DIR/NAME.pdf.files. Those of a PDF that is not valid go into not-valid there."`
}

func (verifyCommand) Help() string {
	return `Says whether each PDF is intact and whole, who submitted and who sealed it, whether they are trusted, when, on whose clock, at what level, and what is known of revocation. Of an export it names each entry that is missing, added, altered, out of order or erased, and of several whether they join. It uses no network, and trusts only the roots that you give it. The exit status is 0 only when everything is valid.

Examples:

	vidimus verify --trust ca.pem evidence.pdf
	vidimus verify --trust ca.pem --submitted-by shop january.zip february.zip
	vidimus verify --trust ca.pem --trust-tsa tsa-root.pem --require-timestamp --json archive
	vidimus verify --trust ca.pem --extract facts - < evidence.pdf`
}

// fileReport is a PDF's line of the JSON output.
type fileReport struct {
	File string `json:"file"`
	verify.Report
	Extracted    []string `json:"extracted,omitzero"`
	ExtractError string   `json:"extract_error,omitzero"`
}

// exportReport is an export's line.
type exportReport struct {
	File   string `json:"file"`
	Export bool   `json:"export"`
	*export.Report
}

// verification is one run of the command.
type verification struct {
	verifyCommand
	verifier *verify.Verifier
	inputs   []verifyInput

	mu      sync.Mutex // held while an export is checked, which takes every core
	exports map[string]*export.Report
}

func (c verifyCommand) Run(ctx context.Context) error {
	v := &verification{verifyCommand: c, exports: map[string]*export.Report{}}
	for _, path := range c.Paths {
		v.inputs = append(v.inputs, findVerifyInputs(path)...)
	}
	if err := v.checkUsage(); err != nil {
		return usageError{err}
	}
	roots, rootsErr := readCertificates(c.Trust)
	tsaRoots, err := readCertificates(c.TrustTSA)
	if err := errors.Join(rootsErr, err); err != nil {
		return err
	}
	v.verifier = verify.New(roots, tsaRoots)
	failed, err := forEachFile(ctx, v.inputs, 2*runtime.GOMAXPROCS(0), func(input verifyInput) outcome { return v.check(ctx, input) })
	if err != nil {
		return err
	}
	if !c.JSON && slices.ContainsFunc(v.inputs, func(input verifyInput) bool { return input.loose }) {
		fmt.Println("A folder without ledger.jsonl and statement.pdf is no export: each PDF was checked alone, and nothing shows that none is missing.")
	}
	switch err := v.join(); {
	case failed == 0:
		return err
	case len(roots) == 0:
		return errors.New("no file can be valid while no root is trusted: give the issuer's ca.pem with --trust")
	}
	return fmt.Errorf("%d of %d did not pass", failed, len(v.inputs))
}

func (v *verification) checkUsage() error {
	if v.SubmittedBy != nil && strings.TrimSpace(*v.SubmittedBy) == "" {
		return errors.New("--submitted-by is empty: give it a client's name")
	}
	if first := slices.Index(v.Paths, standardInput); first >= 0 && slices.Contains(v.Paths[first+1:], standardInput) {
		return errors.New("standard input can be read only once")
	}
	owners := map[string]string{} // the files of two PDFs must not be mixed
	for _, input := range v.inputs {
		folder := v.folderFor(input)
		if other, taken := owners[folder]; taken && folder != "" {
			return fmt.Errorf("%s and %s would both be extracted into %s: extract them one at a time", other, input.path, folder)
		}
		owners[folder] = input.path
	}
	return nil
}

func (v *verification) folderFor(input verifyInput) string {
	if v.Extract == "" || len(v.Paths) == 1 && filepath.Clean(input.path) == filepath.Clean(v.Paths[0]) {
		return v.Extract
	}
	return filepath.Join(v.Extract, input.name+".files")
}

func (v *verification) check(ctx context.Context, input verifyInput) outcome {
	if input.unpacked {
		return v.checkExport(ctx, input, func() (*export.Files, error) { return export.InFolder(input.path) })
	}
	pdf, archive, err := input.open()
	if archive != nil {
		defer archive.Close()
		return v.checkExport(ctx, input, func() (*export.Files, error) { return filesInArchive(archive) })
	}
	report := fileReport{File: input.path, Report: verify.Unreadable(err)}
	if err == nil {
		report = v.checkPDF(input, pdf)
	}
	return outcome{text: v.format(report), failed: !report.Valid || report.ExtractError != ""}
}

func (v *verification) checkPDF(input verifyInput, pdf []byte) fileReport {
	report := fileReport{File: input.path, Report: v.verifier.Verify(pdf, time.Now())}
	if v.SubmittedBy != nil {
		report.RequireSubmitter(*v.SubmittedBy)
	}
	if v.RequireTimestamp {
		report.RequireTimestamp()
	}
	if v.Extract != "" {
		var err error
		if report.Extracted, err = report.Extract(v.folderFor(input)); err != nil {
			report.ExtractError = err.Error()
		}
	}
	return report
}

func (v *verification) checkExport(ctx context.Context, input verifyInput, list func() (*export.Files, error)) outcome {
	v.mu.Lock()
	defer v.mu.Unlock()
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(export.GCPercent))
	}
	options := export.Options{Verifier: v.verifier, Now: time.Now(), RequireTimestamp: v.RequireTimestamp, Extract: v.folderFor(input)}
	if v.SubmittedBy != nil {
		options.SubmittedBy = *v.SubmittedBy
	}
	var report *export.Report
	if files, err := list(); err != nil {
		report = export.Unreadable(err)
	} else {
		report = export.Verify(ctx, files, options)
	}
	v.exports[input.path] = report
	if v.JSON {
		return outcome{text: jsonLine(input.path, exportReport{input.path, true, report}), failed: !report.Valid}
	}
	return outcome{text: report.Words(input.path), failed: !report.Valid}
}

// join prints whether the exports join, if there are several.
func (v *verification) join() error {
	var exports []export.Named
	for _, input := range v.inputs {
		if report := v.exports[input.path]; report != nil {
			exports = append(exports, export.Named{Name: input.path, Report: report})
		}
	}
	if len(exports) < 2 {
		return nil
	}
	joined := export.Join(exports)
	text := joined.Words()
	if v.JSON {
		text = jsonLine("", joined)
	}
	if _, err := fmt.Print(text); err != nil || joined.Valid {
		return err
	}
	return errors.New("the exports do not join")
}

func jsonLine[Report fileReport | exportReport | *export.Joined](path string, report Report) string {
	line, err := json.Marshal(report)
	if err != nil { // only a year past 9999 can cause this
		line, _ = json.Marshal(fileReport{File: path, Report: verify.Unreadable(err)})
	}
	return string(line) + "\n"
}

func (c verifyCommand) format(report fileReport) string {
	if c.JSON {
		return jsonLine(report.File, report)
	}
	var text strings.Builder
	text.WriteString(report.Words(report.File))
	for _, path := range report.Extracted {
		text.WriteString(verify.Line("Extracted", path))
	}
	if report.ExtractError != "" {
		text.WriteString(verify.Line("Problem", report.ExtractError))
	}
	return text.String()
}
