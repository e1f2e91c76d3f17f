package behaviour

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
)

var (
	shellBlock  = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")
	errorStatus = regexp.MustCompile(`# ([45]\d\d)\b`)
	loggedError = regexp.MustCompile(`"status":([45]\d\d)`)
)

// Every sh block that has curl in it is run, a page's blocks in one shell, with $CLIENT_ID, $CLIENT_SECRET and $TOKEN set.
// An answer of 400 or more must be announced by a comment in its block, such as "# 422".
func TestTheCurlExamplesWork(t *testing.T) {
	t.Parallel()
	bash := testenv.Program(t, "bash")
	testenv.Program(t, "curl")
	testenv.Program(t, "jq")
	pages, err := filepath.Glob(filepath.Join(testenv.Root(t), "docs", "*.md"))
	require.NoError(t, err)
	readme, err := filepath.Glob(filepath.Join(testenv.Root(t), "README.md"))
	require.NoError(t, err)

	w, ran := newWorld(t, embedded, nil), 0
	for _, page := range append(pages, readme...) {
		script, announced := curlExamples(t, page)
		if script == "" {
			continue
		}
		ran++
		t.Run(filepath.Base(page), func(t *testing.T) {
			c, dir, logged := w.client(t), t.TempDir(), len(w.log.String())
			require.NoError(t, os.Symlink(filepath.Join(testenv.Root(t), "testdata"), filepath.Join(dir, "testdata")))
			program := exec.Command(bash, "-eu", "-o", "pipefail", "-c", strings.ReplaceAll(script, "http://127.0.0.1:8080", c.url))
			program.Dir, program.Env = dir, c.environment()
			output, err := program.CombinedOutput()
			require.NoError(t, err, "%s", output)

			var refused []string
			await(t, func() bool {
				refused = submatches(loggedError, w.log.String()[logged:])
				return len(refused) >= len(announced)
			})
			assert.ElementsMatch(t, announced, refused, "%s", output)
		})
	}
	assert.GreaterOrEqual(t, ran, 2)
}

// curlExamples returns a page's examples as one script, and the error statuses that they announce.
func curlExamples(t *testing.T, page string) (script string, announced []string) {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	for _, block := range submatches(shellBlock, string(text)) {
		if strings.Contains(block, "curl ") {
			script += block
		}
	}
	return script, submatches(errorStatus, script)
}

func submatches(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheManualListsEveryProblem(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "limits.md"))
	require.NoError(t, err)
	for _, kind := range wire.Kinds {
		assert.Regexp(t, fmt.Sprintf("(?m)^\\| [0-9, ]*%d.*`%s`", kind.Status, kind.Code), string(manual))
	}
}
