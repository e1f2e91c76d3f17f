package api

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2/negotiation"

	"vidimus/api/wire"
	"vidimus/quota"
)

const (
	mediaJSON = "application/json"
	mediaPDF  = "application/pdf"
	mediaHTML = "text/html"
	mediaText = "text/plain; charset=utf-8"
)

// idempotencyKey returns the call's key. Quoted, it is a structured-field string (RFC 9651), and the same key as bare.
func idempotencyKey(header http.Header) (string, error) {
	values := header[wire.HeaderIdempotencyKey]
	if len(values) == 0 || len(values) == 1 && (values[0] == "" || values[0] == `""`) {
		return "", reject(wire.CodeKeyRequired, "")
	}
	if len(values) > 1 {
		return "", reject(wire.CodeKeyInvalid, "The request has several Idempotency-Key headers. Send one.")
	}
	key, ok := unquote(values[0])
	switch {
	case !ok:
		return "", reject(wire.CodeKeyInvalid, `The Idempotency-Key opens a quote. Close it at the end, and inside it write " as \" and \ as \\.`)
	case len(key) > wire.MaxKeyBytes:
		return "", reject(wire.CodeKeyInvalid, "The Idempotency-Key has "+strconv.Itoa(len(key))+" bytes. Send at most "+strconv.Itoa(wire.MaxKeyBytes)+".")
	case !utf8.ValidString(key):
		return "", reject(wire.CodeKeyInvalid, "The Idempotency-Key is not valid UTF-8. Send plain text, such as a UUID.")
	}
	return key, nil
}

var (
	quotedString = regexp.MustCompile(`^"((?:[^"\\]|\\["\\])*)"$`)
	unescaper    = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

func unquote(value string) (string, bool) {
	if value[0] != '"' {
		return value, true
	}
	if quoted := quotedString.FindStringSubmatch(value); quoted != nil {
		return unescaper.Replace(quoted[1]), true
	}
	return "", false
}

// bearerToken returns the token of the Authorization header, or "".
func bearerToken(header http.Header) string {
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// lists reports whether a comma-separated header, such as Prefer or Cache-Control, has that member.
func lists(lines []string, wanted string) bool {
	for member := range strings.SplitSeq(strings.Join(lines, ","), ",") {
		if name, _, _ := strings.Cut(member, ";"); strings.EqualFold(strings.TrimSpace(name), wanted) {
			return true
		}
	}
	return false
}

// prefers reports whether Accept names mediaType and ranks it above JSON, which wins a tie. Wildcards name neither.
func prefers(header http.Header, mediaType string) bool {
	accept := strings.ToLower(strings.Join(header["Accept"], ","))
	return negotiation.SelectQValue(accept, []string{mediaJSON, mediaType}) == mediaType
}

// setRateLimit tells the caller where it stands, one item a counter.
func setRateLimit(header http.Header, decision quota.Decision) {
	if len(decision.Standings) == 0 {
		return
	}
	var policy, standing, separator string
	for _, s := range decision.Standings {
		item := separator + `"` + string(s.Counter) + `"`
		policy += item + ";q=" + strconv.Itoa(s.Limit) + ";w=" + strconv.Itoa(int(quota.Window.Seconds()))
		standing += item + ";r=" + strconv.Itoa(s.Remaining) + ";t=" + strconv.Itoa(decision.RetryAfter())
		separator = ", "
	}
	header["Ratelimit-Policy"] = []string{policy}
	header["Ratelimit"] = []string{standing}
}
