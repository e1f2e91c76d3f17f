package behaviour

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/store"
)

func TestErrors(t *testing.T) {
	everywhere(t, nil,
		unknownRoutesAndMethodsAreProblems, aProblemsTypeExplainsIt, eachFaultHasItsPointer, harmlessSpellingsAreTaken,
		aCutUploadStartsNothing, stalledUploadsHinderNobody)
}

func unknownRoutesAndMethodsAreProblems(t testing.TB, w *world) {
	c := w.client(t)
	for _, path := range []string{"/api/v2/evidence", "/api/v1/evidence/", "/api/v1/evidence/a/b", "/api/v1/evidence/%00%ff", "/%3Cscript%3E", "/problems/none"} {
		c.get(path).refused(404, "not_found")
	}
	for path, allow := range map[string]string{
		wire.PathEvidence: "GET, HEAD, POST", wire.PathEvidence + "/id": "DELETE, GET, HEAD", wire.PathBatch: "POST", wire.PathToken: "POST",
	} {
		r := c.do(http.MethodPut, path, nil)
		r.refused(405, "method_not_allowed")
		assert.Equal(t, allow, r.header.Get("Allow"))
	}
}

func aProblemsTypeExplainsIt(t testing.TB, w *world) {
	v := w.visitor(t)
	problem := v.get(wire.PathUsage).refused(401, "invalid_token")
	assert.Contains(t, string(v.get(problem.Type).is(200).body), "Get a new one")
}

func eachFaultHasItsPointer(t testing.TB, w *world) {
	c := w.client(t)
	var pointers []string
	document := `{"title": "T", "colour": "red", "events": [{"at": "03/04/2026", "action": "Signed"}]}`
	for _, fault := range c.issue("k", document).refused(422, "invalid_document").Errors {
		pointers = append(pointers, fault.Pointer)
	}
	assert.Equal(t, []string{"/colour", "/events/0/at"}, pointers)
	assert.Equal(t, "/title", c.issue("k", "{\"title\": \"caf\xe9\"}").refused(422, "invalid_document").Errors[0].Pointer)
	assert.Contains(t, c.issue("k", "{\n\"title\": \"T\",}").refused(400, "malformed_json").Detail, "line 2")
	c.issue("k", "").refused(400, "malformed_json")
	assert.Contains(t, c.announce("k", 32<<20+1).refused(413, "too_large").Detail, "32 MiB")
	c.issue("k", plain).created()
}

func harmlessSpellingsAreTaken(t testing.TB, w *world) {
	c := w.client(t)
	for _, contentType := range []string{"", "text/plain; charset=utf-16", "multipart/form-data", "nonsense"} {
		c.issued("\ufeff"+`{"Title": "T", "timeZone": "Europe/Rome", "summary": null}`, "Content-Type", contentType)
	}
	chunked := io.MultiReader(strings.NewReader(plain), strings.NewReader(strings.Repeat(" ", 100<<10)))
	c.do(http.MethodPost, wire.PathEvidence, chunked, "Idempotency-Key", "k").created()
}

// A line is a connection on which an evidence call is written by hand.
type line struct {
	*net.TCPConn
	c       *caller
	request *http.Request
	answers *bufio.Reader
}

// dial sends the head of an evidence call with a body of that size.
func (c *caller) dial(key string, size int, extraHeaders string) *line {
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.url, "http://"))
	require.NoError(c.t, err)
	c.t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: example.com\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\nContent-Length: %d\r\n%s\r\n",
		wire.PathEvidence, c.token, key, size, extraHeaders)
	require.NoError(c.t, err)
	return &line{conn.(*net.TCPConn), c, c.request(http.MethodPost, wire.PathEvidence, nil), bufio.NewReader(conn)}
}

func (l *line) answer() *reply {
	response, err := http.ReadResponse(l.answers, l.request)
	require.NoError(l.c.t, err)
	return l.c.read(l.request, response)
}

func aCutUploadStartsNothing(t testing.TB, w *world) {
	c := w.client(t)
	cut := c.dial("k", len(plain)+1, "")
	_, err := io.WriteString(cut, plain)
	require.NoError(t, err)
	require.NoError(t, cut.CloseWrite())
	assert.GreaterOrEqual(t, cut.answer().status, 400)
	assert.Empty(t, c.list("").Items)
	assert.False(t, c.issue("k", plain).created().Replayed)
}

func stalledUploadsHinderNobody(t testing.TB, w *world) {
	slow, other := w.client(t), w.client(t)
	// The 100 comes once the upload has its memory.
	first, err := slow.dial("first", 32<<20, "Expect: 100-continue\r\n").answers.ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, first, "100 Continue")
	for i := range 20 {
		slow.dial(strconv.Itoa(i), 32<<20, "")
	}
	other.issued(plain + strings.Repeat(" ", 2<<20))
	slow.issued(plain + strings.Repeat(" ", 100<<10))
}

// Many HTTP libraries send the whole body before they read, and report a reset connection instead of the answer.
func TestARefusalReachesACallerThatKeepsSending(t *testing.T) {
	t.Parallel()
	c := newWorld(t, embedded, nil).client(t)
	c.set(store.Settings{Evidence: new(1)})
	c.issued(plain)
	body := make([]byte, 16<<20)
	eager := c.dial("k", len(body), "")
	_, err := eager.Write(body)
	require.NoError(t, err)
	eager.answer().limited("evidence")
}
