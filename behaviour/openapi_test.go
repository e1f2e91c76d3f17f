package behaviour

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/openapi"
	"vidimus/internal/testenv"
)

func TestTheDescriptionsExamplesFitItsSchemas(t *testing.T) {
	t.Parallel()
	source, err := openapi.Describe("")
	require.NoError(t, err)
	examples := 0
	var visit func(node jsontext.Value, keys []string)
	visit = func(node jsontext.Value, keys []string) {
		var members map[string]jsontext.Value
		if json.Unmarshal(node, &members) != nil {
			return
		}
		for name, member := range members {
			switch {
			case name == "example":
				validate(t, member, slices.Concat(keys, []string{"schema"})...)
				examples++
			case name == "value" && keys[len(keys)-2] == "examples":
				validate(t, member, slices.Concat(keys[:len(keys)-2], []string{"schema"})...)
				examples++
			default:
				visit(member, slices.Concat(keys, []string{name}))
			}
		}
	}
	visit(source, nil)
	assert.Greater(t, examples, 50)

	for _, name := range testenv.SampleNames(t) {
		validate(t, []byte(`{"documents": [`+string(testenv.Sample(t, name))+`]}`), "components", "schemas", "Batch")
	}
}

func TestEveryDescribedRouteExists(t *testing.T) {
	t.Parallel()
	v := newWorld(t, embedded, nil).visitor(t)
	d, err := described()
	require.NoError(t, err)
	for path, operations := range d.Paths {
		var methods []string
		for method := range operations {
			methods = append(methods, strings.ToUpper(method))
		}
		allowed := strings.Split(v.do("PATCH", path, nil).is(405).header.Get("Allow"), ", ")
		assert.ElementsMatch(t, methods, slices.DeleteFunc(allowed, func(method string) bool { return method == "HEAD" }), path)
	}
}

func TestAGeneratedTypeScriptClientWorks(t *testing.T) {
	t.Parallel()
	node := testenv.Program(t, "node")
	generator, err := filepath.EvalSymlinks(testenv.Program(t, "openapi-typescript"))
	require.NoError(t, err)
	modules := filepath.Join(generator, "..", "..", "..") // the compiler and openapi-fetch are installed beside it

	c, dir := newWorld(t, embedded, nil).client(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	require.NoError(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
	run := func(args ...string) string {
		program := exec.Command(node, args...)
		program.Dir, program.Env = dir, c.environment()
		output, err := program.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run(generator, c.url+"/openapi.json", "-o", "vidimus.d.ts")
	run("node_modules/typescript/bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "client.mts")
	assert.Equal(t, "issued: completed\nwhole: true\nreused key: idempotency_conflict\nlisted: 1 null\nerased: 204\ncharged: 1\n", run("client.mjs"))
}

// environment lets another program act as the caller.
func (c *caller) environment() []string {
	return append(os.Environ(), "SERVICE_URL="+c.url, "CLIENT_ID="+c.ID, "CLIENT_SECRET="+c.secret, "TOKEN="+c.token, "NO_COLOR=1", "no_proxy=127.0.0.1")
}
