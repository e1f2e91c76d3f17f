package behaviour

import (
	"context"
	"flag"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/service"
)

// A browser is one tab of a Chromium that can reach nothing but loopback.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, giveUp := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(giveUp)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return &browser{t, ctx}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func read[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	require.NoError(b.t, err)
	return value
}

func command[P, R any](name cdp.Command[P, R], parameters P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, name, parameters)
		return err
	})
}

// reaches does steps that load a page, and checks it. With -artifacts, it leaves a picture.
func (b *browser) reaches(headline, picture string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, steps...)
	require.NoError(b.t, err)
	assert.Equal(b.t, headline, read(b, chromedp.Evaluate[string](`document.querySelector("h1").textContent`)))
	assert.True(b.t, read(b, chromedp.Evaluate[bool](`document.styleSheets.length === 1`)), "the policy lets the style through")
	assert.True(b.t, read(b, chromedp.Evaluate[bool](`document.documentElement.scrollWidth <= innerWidth`)), "nothing scrolls sideways")
	if flag.Lookup("test.artifacts").Value.String() == "true" {
		require.NoError(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), picture+".png"), read(b, chromedp.FullScreenshot(100)), 0o600))
	}
}

func selectFiles(files ...string) chromedp.Action[chromedp.Void] {
	return chromedp.SetUploadFiles(chromedp.CSS("#file"), files)
}

func choose(files ...string) chromedp.Action[chromedp.Void] {
	return chromedp.Steps(selectFiles(files...), click("button"))
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func scripts(on bool) chromedp.Action[chromedp.Void] {
	return command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !on})
}

func drop(files ...string) chromedp.Action[chromedp.Void] {
	var steps []chromedp.Action[chromedp.Void]
	for _, event := range []input.DispatchDragEventType{
		input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop,
	} {
		steps = append(steps, command(input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: event, X: 40, Y: 100, Data: &input.DragData{Files: files, DragOperationsMask: 1},
		}))
	}
	return chromedp.Steps(steps...)
}

// announced lists the roles and names that a screen reader is given.
func (b *browser) announced() (nodes []string) {
	tree, err := chromedp.Call(b.ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	require.NoError(b.t, err)
	for _, node := range tree.Nodes {
		if !node.Ignored && node.Role != nil && node.Name != nil {
			nodes = append(nodes, string(node.Role.Value)+" "+string(node.Name.Value))
		}
	}
	return nodes
}

// text returns what can be seen of the elements.
func (b *browser) text(selector string) string {
	return read(b, chromedp.Evaluate[string](
		`[...document.querySelectorAll("`+selector+`")].filter((e) => e.checkVisibility()).map((e) => e.textContent).join()`))
}

// goesBack presses Back, and waits for a page that has such an element. The offer to send a form again has none.
func (b *browser) goesBack(selector string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](`history.back()`))
	await(b.t, func() bool {
		there, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !!document.querySelector("`+selector+`")`))
		return err == nil && there
	})
}

// proxyUnder publishes the service under a path, and nothing outside it.
func (w *world) proxyUnder(t testing.TB, path string) http.Handler {
	target, err := url.Parse(w.url)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = w.http.Transport
	return http.StripPrefix(path, proxy)
}

func savedAs(t testing.TB, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

const genuineFile, otherFile, notChecked = "This file was issued here", "This is a different document", "Not checked yet"

func TestThePagesInChromium(t *testing.T) {
	t.Parallel()
	b := newBrowser(t) // starting one costs more than all that it does
	t.Run("on a phone, behind a proxy, on PostgreSQL", func(t *testing.T) { aClerkChecksFiles(&browser{t, b.ctx}) })
	t.Run("on a desktop", func(t *testing.T) { noGreenTickIsForTheWrongFile(&browser{t, b.ctx}) })
}

func aClerkChecksFiles(b *browser) {
	t, front := b.t, httptest.NewUnstartedServer(nil)
	t.Cleanup(front.Close)
	public := "http://" + front.Listener.Addr().String() + "/seals"
	w := newWorld(t, withPostgres, func(config *service.Config) { config.PublicURL = public })
	front.Config.Handler = w.proxyUnder(t, "/seals")
	front.Start()
	c := w.client(t)
	result := c.postForm(wire.PathEvidence, "k", form{"document", signedLease, "contract", string(testenv.Contract(t))}).created().Results[0]
	content := c.get(result.URL).body
	genuine, signed := savedAs(t, "lease.pdf", content), savedAs(t, "lease (signed).pdf", slices.Concat(content, []byte("%%EOF\n")))
	altered, empty := savedAs(t, "altered.pdf", content[:len(content)/2]), savedAs(t, "empty.pdf", nil)

	// Without scripts, from an address that was typed from paper.
	b.do(chromedp.EmulateViewport(320, 640, chromedp.EmulateTouch), scripts(false))
	b.reaches("This id is on record", "record", chromedp.Navigate(public+strings.ToUpper("/verify/"+result.ID+"/")))
	assert.Empty(t, b.text(".local"))
	assert.Contains(t, b.text(".linked"), result.ID)
	assert.Subset(t, b.announced(), []string{`"heading" "This id is on record"`, `"button" "Choose one or more PDFs"`, `"button" "Check"`, `"main" ""`})
	b.reaches("No match for this file", "no-match", choose(altered))
	b.reaches(genuineFile, "match", choose(genuine))
	assert.Contains(t, b.text("dd"), c.Name)
	b.goesBack(".no-match")
	assert.NotContains(t, b.text("h1"), genuineFile)
	b.reaches("Check a sealed PDF", "welcome", click(".linked a"))
	assert.Empty(t, b.text(".linked"))
	b.reaches("Not all files match", "several", choose(genuine, signed, empty))
	assert.Equal(t, genuineFile+",This file was added to after sealing,This file is empty", b.text(".verdict h2"))
	assert.Equal(t, "lease.pdf,lease (signed).pdf,empty.pdf", b.text(".name"))
	b.reaches("Vidimus", "home", click(".brand"))
	b.reaches("API reference", "reference", click(".way + .way"))
	b.reaches("Too many requests", "problem", chromedp.Navigate(public+"/problems/rate-limit"))
	b.reaches("There is no page at this address", "no-page", chromedp.Navigate(public+"/verfy"))
	b.reaches("This link does not work", "link-ended", chromedp.Navigate(public+"/download/ended"))

	// With them, in another language and zone.
	b.do(scripts(true), command(emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Kathmandu"}))
	b.reaches("This id is on record", "record", chromedp.Navigate(public+"/verify/"+result.ID))
	b.reaches("Diese ID ist verzeichnet", "record-de", click("header summary"), click("a[lang=de]"))
	assert.Contains(t, b.text(".local"), result.SignedAt.UTC().Add(5*time.Hour+45*time.Minute).Format("2006 um 15:04:05"))
	b.reaches("هذا المعرّف مسجَّل", "record-ar", click("header summary"), click("a[lang=ar]"))
	b.reaches("صدر هذا الملف من هنا", "match-ar", choose(genuine))
	b.reaches("بعض الملفات غير مطابق", "several-ar", choose(signed, genuine))
}

func noGreenTickIsForTheWrongFile(b *browser) {
	const limit = 6
	t := b.t
	w := newWorld(t, embedded, func(config *service.Config) { config.AddressLimit = limit })
	c := w.client(t)
	result := c.issued(plain)
	named, other := savedAs(t, "named.pdf", c.get(result.URL).body), savedAs(t, "other.pdf", c.issue("k", plain, asPDF...).body)
	c.erase(result.ID).is(204)
	b.do(chromedp.EmulateViewport(1100, 800), scripts(true),
		command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}))

	for range limit {
		c.get("/verify", "X-Forwarded-For", "127.0.0.1").is(200)
	}
	b.reaches("Please wait a moment", "limited", chromedp.Navigate(c.url+"/verify/"+result.ID))
	assert.NotEmpty(t, b.text("#drop"), "the policy lets the script through")
	w.nextWindow(t)
	b.reaches(genuineFile, "erased-dark", drop(named))
	b.do(selectFiles(other))
	assert.Equal(t, notChecked, b.text("h1"))
	b.reaches(otherFile, "different", click("button"))

	// Back sends nothing again. It may bring the old verdict, but under its own file's name, and never beside another.
	checks := func() int { return strings.Count(w.log.String(), `"method":"POST","route":"/verify"`) }
	await(t, func() bool { return checks() == 2 })
	b.goesBack(".match")
	assert.Equal(t, 2, checks())
	if b.text("h1") != notChecked {
		assert.Equal(t, "named.pdf", b.text(".name"))
		assert.Zero(t, read(b, chromedp.Evaluate[int](`document.getElementById("file").files.length`)))
	}

	b.reaches("Not all files match", "several-dark", drop(named, other))
	b.do(drop(slices.Repeat([]string{other}, 21)...), chromedp.WaitVisible(chromedp.CSS("#progress:not(:empty)")))
	assert.Contains(t, b.text("#progress"), "up to 20 files")
	assert.Equal(t, notChecked, b.text("h1"))
	assert.Contains(t, read(b, chromedp.Evaluate[string](`document.title`)), notChecked)

	b.do(scripts(false))
	b.reaches("Check a sealed PDF", "welcome-dark", chromedp.Navigate(c.url+"/verify"))
	b.reaches(genuineFile, "match-dark", choose(named))
	b.do(selectFiles(other))
	assert.Equal(t, notChecked, b.text("h1"))
}
