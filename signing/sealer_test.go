package signing_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/identity"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

func TestNoContentCanPassForAPlaceholder(t *testing.T) {
	w := newWorld(t)
	sealer := w.open(signing.LevelLTA, w.tsa(signingtest.TSAOptions{}).URL)
	decoys := []string{
		"/ByteRange[0 ********** ********** **********]", "/Contents<" + strings.Repeat("0", 20000) + ">", "/ByteRange [0 1 2 3]",
		"\nstartxref\n0\n%%EOF\n", "\nendstream\nendobj\n1 0 obj", "trailer<</Root 4 0 R/Size 1>>", "/AcroForm<<>>", "\x00\xff",
	}
	sealWith := func(decoy string) []byte {
		plain := signingtest.PlainPDF("("+decoy+")", []byte(decoy))
		sealed := seal(t, sealer, bytes.Clone(plain))
		require.True(t, bytes.HasPrefix(sealed, plain), "the document's own bytes are untouched")
		w.requireValid(sealed, signing.LevelLTA)
		return sealed
	}
	rapid.Check(t, func(t *rapid.T) {
		sealWith(strings.Join(rapid.SliceOfN(rapid.SampledFrom(decoys), 0, 4).Draw(t, "decoys"), ""))
	})
	require.NoError(t, testenv.CheckWithPdfsig(t, w.save("decoys.pdf", sealWith(strings.Join(decoys, "")))))
}

func TestTheSealIsAnInvisibleCertificationThatAllowsLongTermUpdates(t *testing.T) {
	w := newWorld(t)
	at := time.Date(2027, 1, 4, 10, 30, 0, 0, time.FixedZone("", 3600))
	sealed, err := w.open("").Seal(t.Context(), plainPDF(), at)
	require.NoError(t, err)
	for _, part := range []string{"/ETSI.CAdES.detached", "/TransformMethod/DocMDP", "/P 2", "/Rect[0 0 0 0]"} {
		assert.Contains(t, string(sealed.PDF), part)
	}
	report := w.verify(sealed.PDF, time.Now())
	assert.True(t, at.Equal(report.SealedAt))
	assert.Equal(t, verify.SignerClock, report.Clock)
	assert.Equal(t, signing.Sealed{
		PDF: sealed.PDF, SHA256: sha256.Sum256(sealed.PDF), Certificate: report.Signer.Certificate, Level: signing.LevelB, Root: w.Root.Chain[0].Raw,
	}, sealed)
}

func TestEachSealClaimsItsOwnTime(t *testing.T) {
	w := newWorld(t)
	sealer, start := w.open(""), time.Now().Truncate(time.Second)
	for _, offset := range []time.Duration{0, 999 * time.Millisecond, time.Second, 0, -time.Hour} {
		sealed, err := sealer.Seal(t.Context(), plainPDF(), start.Add(offset))
		require.NoError(t, err)
		require.Equal(t, start.Add(offset).Unix(), w.verify(sealed.PDF, time.Now()).SealedAt.Unix())
	}
}

func TestThePlaceholderIsEvenAndNoLargerThanNeeded(t *testing.T) {
	w := newWorld(t)
	value := regexp.MustCompile(`/Contents<([0-9a-f]*?)(0*)>`)
	for level, spare := range map[signing.Level]int{signing.LevelB: 16, signing.LevelLTA: 80} {
		sealer := w.open(level, w.tsa(signingtest.TSAOptions{}).URL)
		for range 50 { // signatures vary in length
			matches := value.FindAllSubmatch(seal(t, sealer, plainPDF()), -1)
			require.NotEmpty(t, matches)
			for _, match := range matches {
				require.Zero(t, (len(match[1])+len(match[2]))%2)
				require.Less(t, len(match[2])/2, spare)
			}
		}
	}
}

func TestSealingAppendsInPlace(t *testing.T) {
	plain := append(make([]byte, 0, 16<<10), plainPDF()...)
	require.Same(t, &plain[0], &seal(t, newWorld(t).open(""), plain)[0])
}

func TestOnlyAnUnsignedPDFIsSealed(t *testing.T) {
	sealer := newWorld(t).open("")
	plain := plainPDF()
	for _, input := range [][]byte{nil, []byte("text"), plain[:len(plain)-9], seal(t, sealer, plainPDF()), bytes.Replace(plain, []byte("/Kids"), []byte("/Kidz"), 1)} {
		_, err := sealer.Seal(t.Context(), input, time.Now())
		require.Error(t, err)
	}
}

func TestALongChainFits(t *testing.T) {
	w := newWorld(t)
	issuer := w.Root
	for i := range 12 {
		issuer = issuer.Issue(strings.Repeat("Long ", 200+i), nil, func(cert *x509.Certificate) { cert.IsCA, cert.KeyUsage = true, x509.KeyUsageCertSign })
	}
	w.signer = issuer.Issue("Deep", nil)
	w.requireValid(seal(t, w.open(""), plainPDF()), signing.LevelB)
}

func TestContradictorySettingsAreRefused(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "data")
	for cause, config := range map[string]signing.Config{
		"must be B-B, B-T":       {DataDir: empty, Level: "B-X"},
		"give --tsa":             {DataDir: empty, Level: signing.LevelLT},
		"--cert needs its --key": {DataDir: empty, Cert: "cert.pem"},
		"give --data or --key":   {},
		"is not a URL":           {DataDir: empty, TSAs: []string{"https://user:se/cret@tsa.example.com"}},
		"vidimus keygen":         {DataDir: empty},
		"no such file":           {Key: filepath.Join(empty, "key.pem"), DataDir: empty, MayCreate: true},
	} {
		_, err := signing.Open(t.Context(), config)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "cret")
	}
	require.NoDirExists(t, empty)
}

func TestRotationLosesNoSeal(t *testing.T) {
	dir := t.TempDir()
	sealer := open(t, signing.Config{DataDir: dir, MayCreate: true})
	roots, err := identity.ReadCertificates(filepath.Join(dir, "ca.pem"))
	require.NoError(t, err)
	var sealing sync.WaitGroup
	for range 4 {
		sealing.Go(func() {
			for range 40 {
				sealed, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
				report := verify.New(roots, nil).Verify(sealed.PDF, time.Now())
				assert.True(t, err == nil && report.Valid && report.Signer.Certificate == sealed.Certificate, "%v", err)
			}
		})
	}
	for range 5 {
		before := sealer.Status()
		require.NoError(t, os.Remove(filepath.Join(dir, "key.pem")))
		require.NoError(t, identity.Folder(dir).Renew(""))
		require.NoError(t, sealer.Reload(t.Context()))
		require.NotEqual(t, before.Certificate, sealer.Status().Certificate)
		require.Equal(t, before.Root, sealer.Status().Root)
	}
	sealing.Wait()

	before := sealer.Status()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cert.pem"), []byte("half written"), 0o600))
	require.Error(t, sealer.Reload(t.Context()))
	require.Equal(t, before, sealer.Status())
	seal(t, sealer, plainPDF())

	sealer.Close()
	_, err = sealer.Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, "closed")
}
