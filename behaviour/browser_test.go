package behaviour

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	require.NoError(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), picture+".png"), read(b, chromedp.FullScreenshot(100)), 0o600))
}

func choose(file string) chromedp.Action[chromedp.Void] {
	return chromedp.Steps(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}), chromedp.Click(chromedp.CSS("button")))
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

func TestTheVerifierInChromium(t *testing.T) {
	t.Parallel()
	c := newWorld(t, embedded, nil).client(t)
	b := newBrowser(t)
	result := c.issued(plain)
	genuine, altered := filepath.Join(t.TempDir(), "evidence.pdf"), filepath.Join(t.TempDir(), "altered.pdf")
	content := c.get(result.URL).body
	require.NoError(t, os.WriteFile(genuine, content, 0o600))
	require.NoError(t, os.WriteFile(altered, content[1:], 0o600))
	dropHidden := chromedp.Evaluate[bool](`document.getElementById("drop").hidden`)

	// A small phone without JavaScript, coming from the QR code.
	b.do(chromedp.EmulateViewport(320, 640, chromedp.EmulateTouch),
		command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	b.reaches("This id is on record", "record", chromedp.Navigate(c.url+"/verify/"+result.ID))
	assert.True(t, read(b, dropHidden))
	assert.Subset(t, b.announced(), []string{`"heading" "This id is on record"`, `"button" "Choose the PDF"`, `"button" "Check this file"`, `"main" ""`})
	b.reaches("No match for this file", "no-match", choose(altered))
	b.reaches("This file was issued here", "match", choose(genuine))

	// A desktop with it.
	b.do(chromedp.EmulateViewport(1100, 800), command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{}))
	b.reaches("Check a sealed PDF", "welcome", chromedp.Navigate(c.url))
	assert.False(t, read(b, dropHidden), "the policy lets the script through")
	b.do(drop(genuine, altered), chromedp.WaitVisible(chromedp.CSS("#progress:not(:empty)")))
	assert.Equal(t, "Drop one file at a time.", read(b, chromedp.Text(chromedp.CSS("#progress"))))
	c.erase(result.ID).is(204)
	b.do(command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}))
	b.reaches("This file was issued here", "erased-dark", drop(genuine))
}

// headline returns the one that can be seen.
func (b *browser) headline() string {
	return read(b, chromedp.Evaluate[string](`[...document.querySelectorAll("h1")].filter((h) => h.checkVisibility()).map((h) => h.textContent).join()`))
}

func TestNoGreenTickForTheWrongFile(t *testing.T) {
	t.Parallel()
	const limit = 8
	w := newWorld(t, embedded, func(config *service.Config) { config.AddressLimit = limit })
	c, b := w.client(t), newBrowser(t)
	saved := func(name string) (id, path string) {
		result := c.issued(referenced(name))
		path = filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, c.get(result.URL).body, 0o600))
		return result.ID, path
	}
	id, named := saved("named.pdf")
	_, other := saved("other.pdf")
	const match, different, unchecked = "This file was issued here", "This is a different document", "Not checked yet"
	pick := func(file string) chromedp.Action[chromedp.Void] {
		return chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file})
	}

	for range limit {
		b.reaches("This id is on record", "record", chromedp.Navigate(c.url+"/verify?id="+id))
	}
	b.reaches("Nothing was checked", "limited", chromedp.Navigate(c.url+"/verify/"+id))
	w.nextWindow(t)
	b.reaches(different, "different", choose(other))
	b.reaches(match, "match", choose(named))
	assert.Equal(t, match, b.headline())
	b.do(pick(other))
	assert.Equal(t, unchecked, b.headline())
	b.reaches(different, "different", chromedp.Click(chromedp.CSS("button")))

	// Going back may bring the old verdict, but never beside the file that was chosen after it.
	b.do(chromedp.Evaluate[chromedp.Void](`history.back()`))
	require.Eventually(t, func() bool {
		gone, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !document.querySelector(".other-match")`))
		return err == nil && gone
	}, time.Minute, 20*time.Millisecond)
	assert.NotEqual(t, match, b.headline())

	w.nextWindow(t)
	b.reaches("This id is on record", "record", chromedp.Navigate(c.url+"/verify/"+id))
	b.reaches(match, "match", drop(named))
	b.do(drop(other, named, other), chromedp.WaitVisible(chromedp.CSS("#progress:not(:empty)")))
	assert.Equal(t, unchecked, b.headline())
	assert.Contains(t, read(b, chromedp.Evaluate[string](`document.title`)), unchecked)
	require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), "unchecked.png"), read(b, chromedp.FullScreenshot(100)), 0o600))

	b.do(command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	b.reaches(match, "match", choose(named))
	b.do(pick(other))
	assert.Equal(t, unchecked, b.headline())
}
