package behaviour

import (
	"bytes"
	"encoding/json/v2"
	"mime"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/openapi"
	"vidimus/api/wire"
)

// A description is the OpenAPI file, read by a validator that shares no code with its generator.
type description struct {
	Paths map[string]map[string]struct {
		Responses map[string]struct {
			Headers map[string]struct{} `json:"headers"`
			Content map[string]struct{} `json:"content"`
		} `json:"responses"`
	} `json:"paths"`

	routes   *http.ServeMux
	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

var described = sync.OnceValues(func() (*description, error) {
	source, err := openapi.Describe("")
	if err != nil {
		return nil, err
	}
	d := &description{routes: http.NewServeMux(), compiler: jsonschema.NewCompiler()}
	if err := json.Unmarshal(source, d); err != nil {
		return nil, err
	}
	for path := range d.Paths {
		d.routes.Handle(path, http.NotFoundHandler())
	}
	tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return nil, err
	}
	d.compiler.AssertFormat()
	return d, d.compiler.AddResource("urn:openapi", tree)
})

// validate checks JSON against the schema that stands at those keys of the description.
func validate(t testing.TB, content []byte, keys ...string) {
	t.Helper()
	d, err := described()
	require.NoError(t, err)
	location := "urn:openapi#"
	for _, key := range keys {
		location += "/" + strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(key)
	}
	d.mu.Lock()
	schema, err := d.compiler.Compile(location)
	d.mu.Unlock()
	require.NoError(t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(content))
	require.NoError(t, err)
	assert.NoError(t, schema.Validate(value))
}

// conform checks what holds for every answer.
func conform(t testing.TB, request *http.Request, r *reply) {
	t.Helper()
	assert.NotEmpty(t, r.header.Get(wire.HeaderRequestID))
	mediaType, _, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	if mediaType == wire.ProblemMediaType && request.Method != http.MethodHead {
		conformProblem(t, request, r)
	}

	d, err := described()
	require.NoError(t, err)
	_, path := d.routes.Handler(request)
	method, status := strings.ToLower(request.Method), strconv.Itoa(r.status)
	operation, known := d.Paths[path][method]
	if !known {
		return
	}
	response, known := operation.Responses[status]
	require.True(t, known, "%s %s is not described as answering %d: %s", request.Method, path, r.status, r.body)
	for _, name := range []string{"Retry-After", "Location", "ETag", "RateLimit", wire.HeaderReplayed, wire.HeaderCached} {
		if r.header.Get(name) != "" {
			assert.Contains(t, response.Headers, name, "%s %s %d", request.Method, path, r.status)
		}
	}
	if len(r.body) == 0 || mediaType == "text/html" && request.Header.Get("Accept") == mediaType {
		return
	}
	require.Contains(t, response.Content, mediaType, "%s %s %d", request.Method, path, r.status)
	if strings.HasSuffix(mediaType, "json") {
		validate(t, r.body, "paths", path, method, "responses", status, "content", mediaType, "schema")
	}
}

var positive = regexp.MustCompile(`^[1-9][0-9]*$`)

func conformProblem(t testing.TB, request *http.Request, r *reply) {
	t.Helper()
	validate(t, r.body, "components", "schemas", "Problem")
	problem := decode[wire.Problem](r)
	assert.Equal(t, r.status, problem.Status)
	assert.Equal(t, request.URL.EscapedPath(), problem.Instance)
	assert.Equal(t, "no-store", r.header.Get("Cache-Control"))
	assert.NotEmpty(t, problem.Detail)
	if r.status == http.StatusTooManyRequests {
		assert.True(t, strings.HasSuffix(problem.Type, "/problems/rate-limit"), problem.Type)
		assert.Equal(t, "Too many requests", problem.Title)
		assert.NotEmpty(t, problem.Counter)
	}
	if r.status == http.StatusTooManyRequests || r.status == http.StatusServiceUnavailable || problem.Code == wire.CodeInProgress {
		assert.Regexp(t, positive, r.header.Get("Retry-After"))
	}
}
