package export_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json/v2"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/client"
	"vidimus/ledger"
	"vidimus/ledger/export"
	"vidimus/pdf"
	"vidimus/service"
	"vidimus/service/servicetest"
	"vidimus/signing"
	"vidimus/signing/identity"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
	"vidimus/worker"
)

// rewrite changes the line at a place, counted from 1.
func (c contents) rewrite(t *testing.T, place int, change func(*ledger.Entry)) {
	lines := c.lines()
	var entry ledger.Entry
	require.NoError(t, json.Unmarshal([]byte(lines[place-1]), &entry))
	change(&entry)
	line, err := json.Marshal(entry)
	require.NoError(t, err)
	lines[place-1] = string(line) + "\n"
	c.setLines(lines...)
}

// rechain does what a careful forger would.
func (c contents) rechain(t *testing.T) {
	var chain ledger.Chain
	for i := range c.lines() {
		c.rewrite(t, i+1, func(e *ledger.Entry) {
			e.Number = int64(i + 1)
			chain = e.ChainAfter(chain)
			e.Chain = chain
		})
	}
}

func TestEachAlterationIsNamed(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	shop, other := s.add("shop"), s.add("other")
	ids, foreignIDs := shop.issue(5), other.issue(5)
	erased, err := shop.PDF(t.Context(), ids[3])
	require.NoError(t, err)
	require.NoError(t, shop.Erase(t.Context(), ids[3]))
	archive, boundary := shop.export(unbounded, unbounded), time.Now()
	laterIDs := shop.issue(2)
	genuine, later, foreign := unzip(t, archive), unzip(t, shop.export(boundary, unbounded)), unzip(t, other.export(unbounded, unbounded))
	file := func(number int) string { return ids[number-1] + ".pdf" }
	lines, stranger := genuine.lines(), foreign[foreignIDs[1]+".pdf"]

	report := s.verify(archive)
	require.True(t, report.Valid, report.Words("export"))
	assert.Equal(t, export.Totals{Entries: 5, Valid: 4, Erased: 1}, report.Totals)
	assert.Regexp(t, `Erased +entry 4, `+ids[3]+`, at 20`, report.Words("export"))

	// A client submits the statement's own pages and facts, with its seal's entry as text, in each place that it can.
	imitation, err := json.Marshal(map[string]any{
		"title": "Statement of a ledger", "reference": ")/Statement(" + report.Statement.Statement.JSON(), "data": report.Statement.Statement,
		"files": []map[string]string{{"name": "statement.pdf", "part": "statement", "show": "before"}},
	})
	require.NoError(t, err)
	answer, err := shop.Issue(t.Context(), client.JSON(imitation), client.WithPart("statement", []byte(genuine[ledger.StatementFile])))
	require.NoError(t, err)
	imitated, err := shop.PDF(t.Context(), answer.Results[0].ID)
	require.NoError(t, err)
	offline, err := servicetest.Runner(t, t.TempDir()).Run(t.Context(), worker.Job{ID: "x", Offline: true, Source: []byte(`{"title": "Statement of a ledger"}`)})
	require.NoError(t, err)
	ownKey, err := servicetest.Runner(t, t.TempDir()).Run(t.Context(), worker.Job{ID: "x", Statement: report.Statement.Statement})
	require.NoError(t, err)

	for name, test := range map[string]struct {
		alter       func(contents)
		want, words string
	}{
		"a file dropped":           {func(c contents) { delete(c, file(2)) }, "missing 2", file(2) + " is missing"},
		"a file added":             {func(c contents) { c["extra.pdf"] = stranger }, "added", `"extra.pdf" was added`},
		"a file added in a folder": {func(c contents) { c["__MACOSX/"+file(1)] = stranger }, "added", "__MACOSX/"},
		"an erased file put back":  {func(c contents) { c[file(4)] = string(erased) }, "added 4", file(4)},
		"files swapped": {func(c contents) { c[file(1)], c[file(3)] = c[file(3)], c[file(1)] },
			"altered 1, altered 3", `replaced by the evidence "` + ids[2]},
		"a file changed":          {func(c contents) { c[file(3)] = strings.Replace(c[file(3)], "%PDF-1.7", "%PDF-1.6", 1) }, "altered 3", "was altered"},
		"another client's file":   {func(c contents) { c[file(2)] = stranger }, "altered 2", `submitted by "other"`},
		"the statement as a file": {func(c contents) { c[file(2)] = c[ledger.StatementFile] }, "altered 2", "replaced by a statement"},

		"a line dropped": {func(c contents) { c.setLines(lines[0], lines[2], lines[3], lines[4]) }, "wrong_ledger, missing 2, added", file(2)},
		"the last lines dropped with their file": {func(c contents) { c.setLines(lines[:3]...); delete(c, file(5)) },
			"wrong_ledger, missing 4-5", "entries 4 to 5: missing"},
		"a line added with its file": {func(c contents) {
			c[ledger.LedgerFile] += later.lines()[0]
			c[laterIDs[0]+".pdf"] = later[laterIDs[0]+".pdf"]
		}, "wrong_ledger, added 6", "no such number"},
		"a line put between": {func(c contents) { c.setLines(slices.Insert(slices.Clone(lines), 1, foreign.lines()[1])...) },
			"wrong_ledger, added 2", foreignIDs[1]},
		"lines swapped": {func(c contents) { c.setLines(lines[0], lines[2], lines[1], lines[3], lines[4]) },
			"out_of_order 2, wrong_ledger", "after that of entry 3"},
		"a time changed":  {func(c contents) { c.rewrite(t, 2, func(e *ledger.Entry) { e.SignedAt = e.SignedAt.Add(-time.Hour) }) }, "wrong_ledger, altered 2", ids[1]},
		"a chain changed": {func(c contents) { c.rewrite(t, 2, func(e *ledger.Entry) { e.Chain[0]++ }) }, "wrong_ledger, altered 2", "its chain"},
		"a reference changed": {func(c contents) { c.rewrite(t, 3, func(e *ledger.Entry) { e.Reference = "day-9" }) },
			"wrong_ledger, altered 3", `its PDF has the reference "day-3"`},
		"a line spoilt": {func(c contents) { c.setLines(append([]string{"{\n"}, lines[1:]...)...) }, "altered, wrong_ledger, missing 1, added", "line 1 of"},
		"an erasure feigned": {func(c contents) {
			c.rewrite(t, 2, func(e *ledger.Entry) { e.Erasure.Erased = true })
			delete(c, file(2))
		}, "wrong_ledger, altered 2", "but the statement says not erased"},
		"an erasure dated back": {func(c contents) {
			c.rewrite(t, 4, func(e *ledger.Entry) { e.Erasure.At = e.Erasure.At.Add(-time.Hour) })
		},
			"wrong_ledger, altered 4", "but the statement says erased at 20"},
		"an erasure moved to another entry": {func(c contents) {
			c.rewrite(t, 2, func(e *ledger.Entry) { e.Erasure.Erased = true })
			c.rewrite(t, 4, func(e *ledger.Entry) { e.Erasure = ledger.Erasure{} })
			delete(c, file(2))
			c[file(4)] = string(erased)
		}, "wrong_ledger, altered 2, altered 4", "3 valid, 0 erased, 2 not accounted for"},
		"an entry dropped and the chain recomputed": {func(c contents) {
			c.setLines(lines[1:]...)
			delete(c, file(1))
			c.rechain(t)
		}, "wrong_ledger, missing 5, altered 3, altered 4", "NOT proved complete"},
		"an entry replaced and the chain recomputed": {func(c contents) {
			delete(c, file(2))
			c[foreignIDs[1]+".pdf"] = stranger
			c.rewrite(t, 2, func(e *ledger.Entry) { e.ID, e.SHA256 = foreignIDs[1], sha256.Sum256([]byte(stranger)) })
			c.rechain(t)
		}, "wrong_ledger, altered, other_client 2", "does not end as the statement says"},
		"the ledger dropped": {func(c contents) { delete(c, ledger.LedgerFile) }, "missing", "ledger.jsonl is missing"},

		"the statement dropped": {func(c contents) { delete(c, ledger.StatementFile) }, "missing", "statement.pdf is missing"},
		"the statement changed": {func(c contents) {
			c[ledger.StatementFile] = strings.Replace(c[ledger.StatementFile], `"erased":1`, `"erased":2`, 1)
		}, "altered", "statement.pdf: "},
		"another period's statement": {func(c contents) { c[ledger.StatementFile] = later[ledger.StatementFile] },
			"wrong_ledger, added 1-5, missing 6-7", "another period's"},
		"another client's statement": {func(c contents) { c[ledger.StatementFile] = foreign[ledger.StatementFile] },
			"wrong_ledger, altered, altered 4, other_client 1-3, other_client 5", `the statement is about the client "other"`},
		"a client's PDF as the statement": {func(c contents) { c[ledger.StatementFile] = string(imitated) }, "not_statement", `evidence that "shop" submitted`},
		"an offline PDF as the statement": {func(c contents) { c[ledger.StatementFile] = string(offline.PDF) }, "untrusted, not_statement", "no statement"},
		"a stranger's statement":          {func(c contents) { c[ledger.StatementFile] = string(ownKey.PDF) }, "untrusted", "NOT trusted"},
	} {
		altered := maps.Clone(genuine)
		test.alter(altered)
		report := s.verify(altered.zip(t))
		assert.False(t, report.Valid || report.Complete, name)
		assert.Equal(t, test.want, summary(report.Problems), name)
		assert.Contains(t, report.Words("export"), test.words, name)
	}
}

func runnerFor(t *testing.T, signer signingtest.Credential, tsas ...string) *worker.Local {
	config := signer.Write(t.TempDir())
	config.TSAs = tsas
	sealer, err := signing.Open(t.Context(), config)
	require.NoError(t, err)
	renderer, err := pdf.NewRenderer()
	require.NoError(t, err)
	return worker.NewLocal(renderer, sealer, 1)
}

func sealingWith(t *testing.T, runner worker.Runner) func(*ledger.Statement) ([]byte, error) {
	return func(statement *ledger.Statement) ([]byte, error) {
		result, err := runner.Run(t.Context(), worker.Job{ID: "statement", Client: statement.Client, Statement: statement})
		return result.PDF, err
	}
}

func TestAnExpiredCertificateIsNoAlteration(t *testing.T) {
	t.Parallel()
	authority := signingtest.NewAuthority()
	defer authority.Close()
	tsa := authority.NewTSA(signingtest.TSAOptions{})
	defer tsa.Close()
	shortLived := authority.NewSigner(nil, func(cert *x509.Certificate) { cert.NotAfter = time.Now().AddDate(0, 2, 0) })
	s := &site{Service: servicetest.Start(t, service.Config{Runner: runnerFor(t, shortLived)}), t: t}
	s.options = export.Options{Verifier: verify.New(authority.Root.Chain, nil), Now: time.Now().AddDate(0, 3, 0)}
	shop := s.add("shop")
	shop.issue(3)
	var plain, stamped bytes.Buffer
	require.NoError(t, shop.write(&plain, sealingWith(t, runnerFor(t, authority.NewSigner(nil)))))
	require.NoError(t, shop.write(&stamped, sealingWith(t, runnerFor(t, authority.NewSigner(nil), tsa.URL))))

	report := s.verify(plain.Bytes())
	assert.Equal(t, "expired 1-3", summary(report.Problems))
	assert.True(t, report.Complete && !report.Valid)
	assert.Contains(t, report.Words("export"), "entries 1 to 3: unaltered since it was issued, but the certificate")

	s.options.RequireTimestamp = true
	assert.Equal(t, "no_timestamp, expired 1-3", summary(s.verify(plain.Bytes()).Problems))
	assert.True(t, s.verify(stamped.Bytes()).Valid, "the statement's timestamp shows that they were sealed in time")
}

func TestAStatementOfAnotherSealerIsPointedOut(t *testing.T) {
	t.Parallel()
	data, elsewhere := t.TempDir(), t.TempDir()
	s := newSite(t, data)
	shop := s.add("shop")
	shop.issue(2)
	var archive bytes.Buffer
	require.NoError(t, shop.write(&archive, sealingWith(t, servicetest.Runner(t, elsewhere))))
	var roots []*x509.Certificate
	for _, dir := range []string{data, elsewhere} {
		root, err := identity.ReadCertificates(dir + "/ca.pem")
		require.NoError(t, err)
		roots = append(roots, root...)
	}
	s.options.Verifier = verify.New(roots, nil)

	report := s.verify(archive.Bytes())
	assert.True(t, report.Valid, "a new root looks the same")
	assert.Contains(t, report.Words("export"), roots[0].Subject.CommonName+`": NOT as the statement is`)
	assert.NotContains(t, s.verify(shop.export(unbounded, unbounded)).Words("export"), "NOT")

	s.options.SubmittedBy, s.options.Extract = "other", t.TempDir()
	assert.Zero(t, s.verify(archive.Bytes()).Totals.Extracted, "nothing of a client that was not asked for")
}

func TestExportsJoinUnlessThereIsAGapOrAFork(t *testing.T) {
	t.Parallel()
	data, backup := t.TempDir(), t.TempDir()
	s := newSite(t, data)
	shop := s.add("shop")
	exports := map[string]*export.Report{"beginning": s.verify(shop.export(unbounded, unbounded)), "other": s.verify(s.add("other").export(unbounded, unbounded))}
	shop.issue(2)
	require.NoError(t, s.Stop())
	require.NoError(t, os.CopyFS(backup, os.DirFS(data)))

	s = newSite(t, data)
	shop = s.connect(shop.stored)
	february := time.Now()
	shop.issue(2)
	quiet, march := time.Now(), time.Now().Add(time.Microsecond)
	shop.issue(1)
	for name, period := range map[string][2]time.Time{
		"1-2": {unbounded, february}, "3-4": {february, quiet}, "empty": {quiet, march}, "5": {march, unbounded}, "1-4": {unbounded, march}, "3-5": {february, unbounded},
	} {
		exports[name] = s.verify(shop.export(period[0], period[1]))
	}
	restored := newSite(t, backup).connect(shop.stored)
	exports["restored"] = s.verify(restored.export(march, unbounded))
	restored.issue(4)
	exports["new-3-6"] = s.verify(restored.export(march, unbounded))

	for names, want := range map[string]string{
		"5 empty 1-2 beginning 3-4": "",
		"3-5 1-4 3-4 1-4":           "",
		"1-2 new-3-6":               "",
		"5 1-2":                     "gap 3-4",
		"1-2 empty":                 "gap 3-4",
		"1-2 other 3-4":             "other_client",
		"new-3-6 1-4":               "fork 3",
		"5 new-3-6":                 "fork 4",
		"1-4 restored":              "fork 3-4",
	} {
		var given []export.Named
		for name := range strings.FieldsSeq(names) {
			require.True(t, exports[name].Valid, exports[name].Words(name))
			given = append(given, export.Named{Name: name, Report: exports[name]})
		}
		joined := export.Join(given)
		assert.Equal(t, want, summary(joined.Problems), names)
		assert.Equal(t, want == "", joined.Valid, names)
	}
}
