package submitted_test

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/pdf/submitted"
	"vidimus/signing"
	"vidimus/signing/signingtest"
	"vidimus/worker"
)

// hybrid hides the font in an object stream that only its second set of cross-references lists, as Word does.
func hybrid() []byte {
	objects := draft{}.objects()
	objects = append(objects, stream("/Type/ObjStm/N 1/First 4", "3 0 "+objects[2]), stream("/Type/XRef/Size 8/W[1 1 1]/Index[3 1]", "\x02\x06\x00"))
	objects[2] = "null"
	file := assemble(objects...)
	table := bytes.Index(file, []byte("xref\n0 "))
	file = bytes.Replace(file, fmt.Appendf(nil, "%010d 00000 n", bytes.Index(file, []byte("3 0 obj"))), []byte("0000000000 00001 f"), 1)
	return fmt.Appendf(file, "xref\n0 0\ntrailer\n<</Size 8/Root 1 0 R/Prev %d/XRefStm %d>>\nstartxref\n%d\n%%%%EOF", table, bytes.Index(file, []byte("7 0 obj")), len(file))
}

func attaching(name, content string) draft {
	return draft{
		catalog: "/AF[6 0 R]/Names<</EmbeddedFiles<</Kids[<</Names[(" + name + ") 6 0 R]>>]>>>>",
		others:  []string{"<</Type/Filespec/F(" + name + ")/UF(" + name + ")/AFRelationship/Source/EF<</F 7 0 R>>>>", stream("/Type/EmbeddedFile", content)},
	}
}

// ownPages is a file as the service draws it, without a seal: tagged, PDF/A-3a and PDF/UA-1.
func ownPages(t testing.TB, client string) []byte {
	renderer, err := sharedRenderer()
	require.NoError(t, err)
	out, err := renderer.Render(nil, documentWith(t), pdf.Issue{ID: "01k9forgedforgedforgedforg", Client: client, SealedAt: time.Now()})
	require.NoError(t, err)
	return out.PDF
}

// edited returns a file with its objects as text, changed by pairs of old and new.
func (s *service) edited(content []byte, changes ...string) []byte {
	text := []byte(run(s.t, "qpdf", "--qdf", "--object-streams=disable", s.save(content), "-"))
	for ; len(changes) > 0; changes = changes[2:] {
		require.Contains(s.t, string(text), changes[0])
		text = bytes.ReplaceAll(text, []byte(changes[0]), []byte(changes[1]))
	}
	return []byte(run(s.t, "qpdf", "--newline-before-endstream", s.save([]byte(run(s.t, "fix-qdf", s.save(text)))), "-"))
}

func (r result) extract(t testing.TB) map[string][]byte {
	paths, err := r.report.Extract(t.TempDir())
	require.NoError(t, err)
	files := map[string][]byte{}
	for _, path := range paths {
		files[filepath.Base(path)], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	return files
}

func TestSoundStaticFilesBeginTheResult(t *testing.T) {
	s := newService(t)
	plain := draft{}.pdf()
	var sealed []string
	for name, content := range map[string][]byte{
		"plain":              plain,
		"hybrid":             hybrid(),
		"packed":             []byte(run(t, "qpdf", "--object-streams=generate", "--linearize", s.save(plain), "-")),
		"too small a size":   replaced(t, plain, "/Size 6", "/Size 3"),
		"turned and cropped": draft{tree: "/Rotate 90/CropBox[50 400 400 750]"}.pdf(),
		"an empty form":      draft{catalog: "/AcroForm<</Fields[]>>/OpenAction[4 0 R/Fit]"}.pdf(),
		"layers":             layered.pdf(),
	} {
		r := s.seal(before(content))
		require.True(t, bytes.HasPrefix(r.PDF, content), "%s: %s", name, r.warnings())
		assert.True(t, pixels(t, s.save(content), 1, "-cropbox") == pixels(t, r.path, 1, "-cropbox"), name)
		assert.Regexp(t, `2 size: +595 x 842 pts.*\nPage +2 rot: +0`, run(t, "pdfinfo", "-f", "2", "-l", "2", r.path), name)
		assert.Contains(t, pageText(t, r.path, 2), "Page 2 of 2")
		assert.Equal(t, map[string][]byte{"evidence.json": documentWith(t).JSON, "lease.pdf": content}, r.extract(t), name)
		assert.NotContains(t, objects(t, r.path), "(lease.pdf) /Type /Filespec", "%s is attached again", name)
		sealed = append(sealed, r.path)
	}
	require.NoError(t, testenv.CheckAllWithPyHanko(t, s.caFile, sealed, "--no-revocation-check"))
}

func TestTheSignatureAloneTakesAHybridFile(t *testing.T) {
	s := newService(t)
	bare, err := submitted.Bare(nil, hybrid())
	require.NoError(t, err)
	sealed, err := s.sealer.Seal(t.Context(), bare, time.Now())
	require.NoError(t, err)
	report := s.verifier.Verify(sealed.PDF, time.Now())
	assert.True(t, report.Valid)
	assert.Contains(t, report.Words("bare"), "are not recorded")
}

func TestAnAppendedFileKeepsItsOwnParts(t *testing.T) {
	s := newService(t)
	own := attaching("factur-x.xml", "<invoice/>")
	own.catalog += "/PageLabels<</Nums[0<</S/r>>]>>/Outlines 8 0 R"
	own.others = append(own.others, "<</First 9 0 R/Last 9 0 R/Count 1>>", "<</Title(Rent)/Parent 8 0 R/Dest[4 0 R/Fit]>>")
	namesake := evidence.File{Name: "factur-x.xml", Embedded: true, Content: []byte("another")}
	doc := documentWith(t, before(own.pdf()), after(draft{}.pdf()))
	doc.Files = append(doc.Files, namesake)
	sealed, err := s.runner.Run(t.Context(), worker.Job{ID: testID, Document: doc})
	require.NoError(t, err)
	path := s.save(sealed.PDF)

	require.True(t, bytes.HasPrefix(sealed.PDF, own.pdf()))
	assert.Equal(t, "<invoice/>", run(t, "qpdf", "--show-attachment=factur-x.xml", path))
	assert.Equal(t, "another", run(t, "qpdf", "--show-attachment=factur-x (2).xml", path))
	assert.Contains(t, objects(t, path), "/Nums [ 0 << /S /r >> 1 << /S /D /St 2 >> ]")
	assert.Equal(t, []string{"Rent 1", "lease.pdf 1", "Lease signed 2", "Files 2", "Exhibit 1 · receipt.pdf 3"}, bookmarks(t, path))
}

func TestClaimsSurviveAppendingAndNoMore(t *testing.T) {
	s := newService(t)
	conforming := s.edited([]byte(run(t, "qpdf", "--remove-attachment=evidence.json", s.save(ownPages(t, "someone")), "-")), "/AF ", "%AF ")
	part2 := s.edited(conforming, "<pdfaid:part>3", "<pdfaid:part>2")
	undescribed := s.edited(conforming, "<pdfaExtension:schemas>", "<!--", "</pdfaExtension:schemas>", "-->", "namespaceURI", "x")
	var kept []string
	for _, content := range [][]byte{conforming, part2, undescribed} {
		doc := documentWith(t, before(content))
		doc.Output.Stamp = true
		r := s.sealDocument(doc)
		require.True(t, bytes.HasPrefix(r.PDF, content), r.warnings())
		assert.NotContains(t, r.warnings(), "does not claim")
		kept = append(kept, r.path)
	}
	require.NoError(t, testenv.CheckConformance(t, kept...))
	assert.Equal(t, 2, strings.Count(run(t, "pdfinfo", "-struct", kept[0]), "Document"))

	for _, files := range [][]evidence.File{{before(conforming), after(conforming)}, {before(conforming), before(conforming)}, {after(conforming)}} {
		r := s.seal(files...)
		assert.NotRegexp(t, `pdf(a|ua)id:(part|conformance)`, run(t, "pdfinfo", "-meta", r.path))
		assert.Contains(t, r.warnings(), "does not claim PDF/A or PDF/UA, because copied pages")
	}
}

func TestClaimsAreEditedInEitherSpelling(t *testing.T) {
	const namespaces = ` xmlns:a="http://www.aiim.org/pdfa/ns/id/" xmlns:u='http://www.aiim.org/pdfua/ns/id/' xmlns:x="http://www.npes.org/pdfx/ns/id/"`
	for was, is := range map[string]string{
		` a:part="1" a:amd='2005' a:conformance="B">`:          ` a:part="3" a:conformance="B">`,
		`><a:part>2</a:part><u:part>2</u:part><b>2</b>`:        `><a:part>3</a:part><b>2</b>`,
		` a:part='4' x:GTS_PDFXVersion="PDF/X-6">`:             ` a:part='4' a:conformance='F'>`,
		` a:part="3"><x:GTS_PDFXVersion>4</x:GTS_PDFXVersion>`: ` a:part="3">`,
	} {
		doc, err := submitted.Open(draft{catalog: "/Metadata 6 0 R", others: []string{stream("", "<d"+namespaces+was+"</d>")}}.pdf())
		require.NoError(t, err)
		assert.Equal(t, "<d"+namespaces+is+"</d>", string(doc.Claims(false).Metadata))
	}
}

func TestNoUploadPassesForTheServicesWord(t *testing.T) {
	s := newService(t)
	earlier, err := s.runner.Run(t.Context(), worker.Job{ID: "01k9earlierearlierearliere", Client: "another-client", Document: documentWith(t)})
	require.NoError(t, err)
	const forgery = `{"title": "Forged"}`
	for name, upload := range map[string][]byte{
		"one of our own files":     earlier.PDF,
		"a copy of our first page": []byte(run(t, "qpdf", "--empty", "--pages", s.save(ownPages(t, "another-client")), "--", "-")),
		"its own evidence.json":    attaching("evidence.json", forgery).pdf(),
		"in other letters":         attaching("EVIDENCE.json", forgery).pdf(),
		"a seal's dictionary":      draft{catalog: "/VidimusProvenance<</ID(forged)/By(another-client)/Pages[]>>"}.pdf(),
	} {
		for _, file := range []evidence.File{before(upload), after(upload)} {
			r := s.seal(file)
			submittedPage, ownPage := 1, 2
			if file.Show == evidence.ShowAfter {
				submittedPage, ownPage = 2, 1
				assert.Contains(t, pageText(t, r.path, 2), "Exhibit 1 · receipt.pdf Page 1 of 1 Submitted by: example-sign", name)
			}
			assert.Equal(t, []string{testID, testClient, "Lease signed", "L-4711"}, []string{r.report.EvidenceID, r.report.SubmittedBy, r.report.Title, r.report.Reference}, name)
			assert.Equal(t, []int{submittedPage}, r.report.SubmittedPages, name)
			assert.Contains(t, pageText(t, r.path, ownPage), fmt.Sprintf("statement of the service. %d ", submittedPage), name)
			assert.Equal(t, map[string][]byte{"evidence.json": documentWith(t).JSON, file.Name: upload}, r.extract(t), name)
			assert.Equal(t, string(documentWith(t).JSON), run(t, "qpdf", "--show-attachment=evidence.json", r.path), name)
		}
	}

	r := s.seal(before(earlier.PDF))
	assert.Contains(t, pageText(t, r.path, 2), "This file came signed. Its signatures can be checked in the original, which is embedded as lease.pdf.")
	assert.Equal(t, "another-client", s.verifier.Verify(r.extract(t)["lease.pdf"], time.Now()).SubmittedBy)
	assert.Equal(t, []int{}, s.seal().report.SubmittedPages)
	assert.False(t, s.verifier.Verify(replaced(t, r.PDF, "/By(example-sign)", "/By(example-fake)"), time.Now()).Intact)
}

func TestEveryLevelAndExtending(t *testing.T) {
	authority := signingtest.NewAuthority()
	defer authority.Close()
	tsa := authority.UseOpenSSL(testenv.Program(t, "openssl"), t.TempDir())
	defer tsa.Close()
	extender, err := signing.NewExtender([]string{tsa.URL}, "", []*x509.Certificate{})
	require.NoError(t, err)
	var archived, provedLater []string
	var caFile string
	for _, level := range []signing.Level{signing.LevelB, signing.LevelT, signing.LevelLT, signing.LevelLTA} {
		dir := t.TempDir()
		config := authority.NewSigner(nil).Write(dir)
		if config.Level = level; level != signing.LevelB {
			config.TSAs = []string{tsa.URL}
		}
		s := serviceWith(t, dir, config)
		for _, files := range [][]evidence.File{{before(hybrid())}, {before(filledForm("/V(Ann)").pdf()), after(hybrid())}} {
			r := s.seal(files...)
			assert.Equal(t, level, r.report.Level)
			extended, err := extender.Extend(t.Context(), r.PDF)
			require.NoError(t, err)
			report := s.verifier.Verify(extended.PDF, time.Now())
			assert.True(t, report.Valid && report.Level == signing.LevelLTA, report.Words("extended"))
			assert.Equal(t, r.report.SubmittedPages, report.SubmittedPages)
			if caFile = s.caFile; level == signing.LevelT {
				provedLater = append(provedLater, s.save(extended.PDF))
			} else {
				archived = append(archived, s.save(extended.PDF))
			}
		}
	}
	require.NoError(t, testenv.CheckAllWithPyHanko(t, caFile, archived, "--ltv-profile", "pades-lta"))
	// All the revocation data of these is younger than their seal's timestamp, which pyHanko takes only when told to.
	// Its version 0.17 heeds that only together with --force-revinfo.
	require.NoError(t, testenv.CheckAllWithPyHanko(t, caFile, provedLater, "--ltv-profile", "pades-lta", "--retroactive-revinfo", "--force-revinfo"))
}

func TestTheStampStandsAtTheFootOfEachPage(t *testing.T) {
	s := newService(t)
	for name, page := range map[string]draft{
		"plain":          {},
		"turned":         {page: "/Rotate 270/CropBox[20 300 500 780]"},
		"an open q":      {content: "2 0 0 2 0 0 cm q q BT /F 9 Tf ( Q ) Tj ET % Q"},
		"opaque":         {content: "1 g 0 0 612 792 re f"},
		"narrow":         {page: "/MediaBox[0 0 100 400]"},
		"copied, turned": {page: "/Rotate 90", catalog: "/OpenAction<</S/JavaScript/JS(1)>>"},
	} {
		doc := documentWith(t, before(page.pdf()))
		doc.Output.Stamp = true
		r := s.sealDocument(doc)
		run(t, "qpdf", "--check", r.path)
		var width, height, left, top, right, bottom float64
		_, words, _ := strings.Cut(run(t, "pdftotext", "-cropbox", "-bbox", "-l", "1", r.path, "-"), "<page ")
		_, err := fmt.Sscanf(words, `width="%f" height="%f"`, &width, &height)
		require.NoError(t, err)
		if strings.Contains(page.page, "Rotate") {
			width, height = height, width
		}
		line, _, found := strings.Cut(words, ">"+testID)
		require.True(t, found, name)
		_, err = fmt.Sscanf(line[strings.LastIndex(line, "xMin"):], `xMin="%f" yMin="%f" xMax="%f" yMax="%f"`, &left, &top, &right, &bottom)
		require.NoError(t, err)
		assert.True(t, left > 0 && right < min(width, 200) && top > height-20 && bottom < height, "%s: %v", name, []float64{left, top, right, bottom, width, height})
	}
}
