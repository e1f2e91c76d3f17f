package export_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/client"
	"vidimus/ledger"
	"vidimus/ledger/export"
	"vidimus/service"
	"vidimus/service/servicetest"
	"vidimus/signing/identity"
	"vidimus/signing/verify"
	"vidimus/store"
)

// site is a real service, and an auditor who trusts its root.
type site struct {
	*service.Service
	t       testing.TB
	options export.Options
}

func newSite(t testing.TB, data string) *site {
	s := &site{Service: servicetest.Start(t, service.Config{DataDir: data}), t: t}
	roots, err := identity.ReadCertificates(data + "/ca.pem")
	require.NoError(t, err)
	s.options = export.Options{Verifier: verify.New(roots, nil), Now: time.Now().Add(time.Minute)}
	return s
}

type account struct {
	*client.Client
	site   *site
	stored servicetest.Client
}

func (s *site) add(name string) *account {
	return s.connect(servicetest.AddClient(s.t, s.Store, name, servicetest.Unlimited()))
}

func (s *site) connect(stored servicetest.Client) *account {
	c, err := client.New(client.Config{URL: s.URL, ClientID: stored.ID, ClientSecret: stored.Secret})
	require.NoError(s.t, err)
	return &account{c, s, stored}
}

// issue seals so many logs, and returns their ids.
func (a *account) issue(count int) (ids []string) {
	documents := make([]client.Source, count)
	for i := range documents {
		documents[i] = client.Document{Title: "Daily log", Reference: fmt.Sprint("day-", i+1)}
	}
	answer, err := a.IssueBatch(a.site.t.Context(), documents, client.Fresh())
	require.NoError(a.site.t, err)
	for _, result := range answer.Results {
		ids = append(ids, result.ID)
	}
	return ids
}

var unbounded time.Time

func (a *account) export(since, until time.Time) []byte {
	var archive bytes.Buffer
	require.NoError(a.site.t, a.Export(a.site.t.Context(), &archive, since, until))
	return archive.Bytes()
}

// write exports everything without the service's HTTP and its workers.
func (a *account) write(to io.Writer, seal func(*ledger.Statement) ([]byte, error)) error {
	ctx := a.site.t.Context()
	span, err := a.site.Store.FixSpan(ctx, a.stored.ID, unbounded, unbounded, time.Now())
	require.NoError(a.site.t, err)
	return export.Write(ctx, to, a.site.Store, &store.Client{ID: a.stored.ID, Name: a.stored.Name}, span, seal)
}

func (s *site) verify(archive []byte) *export.Report {
	files, err := export.InArchive(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return export.Unreadable(err)
	}
	return export.Verify(s.t.Context(), files, s.options)
}

// summary gives each finding's code, and the entries that it names.
func summary(findings []export.Finding) string {
	var all []string
	for _, f := range findings {
		switch f.First {
		case 0:
			all = append(all, f.Code)
		case f.Last:
			all = append(all, fmt.Sprint(f.Code, " ", f.First))
		default:
			all = append(all, fmt.Sprint(f.Code, " ", f.First, "-", f.Last))
		}
	}
	return strings.Join(all, ", ")
}

// contents are an archive's files, by name.
type contents map[string]string

func unzip(t testing.TB, archive []byte) contents {
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	files := contents{}
	for _, f := range reader.File {
		file, err := f.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(file)
		require.NoError(t, err)
		files[f.Name] = string(content)
	}
	return files
}

// zip packs the files, and then whatever more adds.
func (c contents) zip(t testing.TB, more ...func(*zip.Writer)) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		adding(t, zip.FileHeader{Name: name}, c[name])(w)
	}
	for _, add := range more {
		add(w)
	}
	require.NoError(t, w.Close())
	return archive.Bytes()
}

func adding(t testing.TB, header zip.FileHeader, content string) func(*zip.Writer) {
	return func(w *zip.Writer) {
		file, err := w.CreateHeader(&header)
		require.NoError(t, err)
		_, err = io.WriteString(file, content)
		require.NoError(t, err)
	}
}

func (c contents) lines() []string {
	return slices.Collect(strings.Lines(c[ledger.LedgerFile]))
}

func (c contents) setLines(lines ...string) { c[ledger.LedgerFile] = strings.Join(lines, "") }
