package main

import (
	"archive/zip"
	"bytes"
	"encoding/json/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
)

// auditor runs vidimus verify in a folder that has ca.pem.
type auditor struct {
	t   *testing.T
	dir string
}

func (a auditor) run(status int, input []byte, args ...string) string {
	a.t.Helper()
	command := exec.Command("vidimus", append([]string{"verify", "--trust", "ca.pem"}, args...)...)
	command.Dir, command.Stdin = a.dir, bytes.NewReader(input)
	output, _ := command.CombinedOutput() // the status says it
	assert.Equal(a.t, status, command.ProcessState.ExitCode(), "%s", output)
	return string(output)
}

func (a auditor) save(name string, content []byte) {
	require.NoError(a.t, os.WriteFile(filepath.Join(a.dir, name), content, 0o600))
}

func (a auditor) unpack(archive []byte, folder string) {
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(a.t, err)
	require.NoError(a.t, os.CopyFS(filepath.Join(a.dir, folder), files))
}

func TestTheAuditGuideWorks(t *testing.T) {
	t.Parallel()
	python := testenv.Program(t, "python3")
	testenv.Program(t, "jq")
	a := auditor{t, runGuide(t, "audit.md")}
	archive, err := os.ReadFile(filepath.Join(a.dir, "export.zip"))
	require.NoError(t, err)
	a.unpack(archive, "unpacked")

	assert.Contains(t, a.run(0, archive, "-"), "-: VALID export")
	assert.Contains(t, a.run(0, nil, "unpacked", "export.zip"), `entry 1 of "shop", from `)
	assert.Regexp(t, `^\{"file":"export.zip","export":true,"valid":true,"complete":true,"problems":\[\].*\n.*\n\{"exports":\["export.zip","unpacked"\],"valid":true`,
		a.run(0, nil, "--json", "export.zip", "unpacked"))
	assert.Contains(t, a.run(1, nil, "--submitted-by", "other", "export.zip"), `an export of the client "shop", not of "other"`)
	assert.Contains(t, a.run(1, nil, "--require-timestamp", "export.zip"), "statement.pdf: it has no timestamp")
	a.save("disguised.pdf", archive)
	a.run(1, nil, "disguised.pdf")

	assert.Regexp(t, `(?s)Statement +the service's own.*Client +"shop".*Entries +entry 1: 1 in all, 0 erased`, a.run(0, nil, "unpacked/statement.pdf"))
	assert.Contains(t, a.run(1, nil, "--submitted-by", "shop", "unpacked/statement.pdf"), "the service's own statement")
	pdfs, err := filepath.Glob(filepath.Join(a.dir, "unpacked", "[0-9]*.pdf"))
	require.NoError(t, err)
	a.run(0, nil, "--submitted-by", "shop", pdfs[0])
	assert.Contains(t, a.run(1, nil, "--submitted-by", "other", pdfs[0]), `submitted by "shop", not by "other"`)
	a.run(0, nil, "--extract", "facts", "export.zip")
	assert.FileExists(t, filepath.Join(a.dir, "facts", filepath.Base(pdfs[0])+".files", "evidence.json"))

	// The guide's own recomputation must be able to fail.
	guide, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "audit.md"))
	require.NoError(t, err)
	_, script, _ := strings.Cut(string(guide), "<<'END'\n")
	script, _, _ = strings.Cut(script, "END\n")
	output, err := exec.Command(python, "-c", script, filepath.Join(a.dir, "export.zip"), strings.Repeat("1", 64)).CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "AssertionError: entry 1")

	require.NoError(t, os.Remove(filepath.Join(a.dir, "unpacked", "ledger.jsonl")))
	assert.Contains(t, a.run(1, nil, "unpacked"), "ledger.jsonl is missing")
	require.NoError(t, os.Remove(filepath.Join(a.dir, "unpacked", "statement.pdf")))
	assert.Contains(t, a.run(0, nil, "unpacked"), "nothing shows that none is missing")
}

func TestEvidenceOfAnEarlierFormatIsExported(t *testing.T) {
	t.Parallel()
	format, data, a := filepath.Join(testenv.Root(t), "testdata", "formats", "1"), t.TempDir(), auditor{t, t.TempDir()}
	require.NoError(t, os.CopyFS(data, os.DirFS(filepath.Join(format, "data"))))
	text, err := os.ReadFile(filepath.Join(format, "remembered.json"))
	require.NoError(t, err)
	var was remembered
	require.NoError(t, json.Unmarshal(text, &was))
	caller := startFront(t, "--data", data).as(was.Caller)
	archive := caller.get(wire.PathExport)
	require.Equal(t, http.StatusOK, archive.status, "%.500s", archive.body)
	a.save("ca.pem", caller.get("/ca.pem").body)
	a.unpack(archive.body, "unpacked")

	erased := was.Erased.Answer.Results[0].ID
	assert.Contains(t, a.run(0, archive.body, "--submitted-by", was.Caller.Name, "-"), erased+", at a time that is not recorded")
	lines, err := os.ReadFile(filepath.Join(a.dir, "unpacked", "ledger.jsonl"))
	require.NoError(t, err)
	assert.Regexp(t, erased+`.*"erased_at":null}\n`, string(lines))
	earlier := filepath.Join("unpacked", was.Calls[0].Answer.Results[0].ID+".pdf")
	assert.Contains(t, a.run(1, nil, "--submitted-by", was.Caller.Name, earlier), "its submitter is not recorded")
}
