package api

import (
	"iter"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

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

func unquote(value string) (string, bool) {
	if value[0] != '"' {
		return value, true
	}
	var text strings.Builder
	for i := 1; i < len(value); i++ {
		switch value[i] {
		case '"':
			return text.String(), i == len(value)-1
		case '\\':
			if i++; i == len(value) || value[i] != '"' && value[i] != '\\' {
				return "", false
			}
		}
		text.WriteByte(value[i])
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

// members yields the name and the parameters of each member of a comma-separated header.
func members(lines []string) iter.Seq2[string, string] {
	return func(yield func(name, parameters string) bool) {
		for _, line := range lines {
			for member := range strings.SplitSeq(line, ",") {
				name, parameters, _ := strings.Cut(member, ";")
				if !yield(strings.TrimSpace(name), parameters) {
					return
				}
			}
		}
	}
}

// lists reports whether a comma-separated header, such as Prefer or Cache-Control, has that member.
func lists(lines []string, wanted string) bool {
	for name := range members(lines) {
		if strings.EqualFold(name, wanted) {
			return true
		}
	}
	return false
}

// prefers reports whether Accept names mediaType and ranks it above JSON, which wins a tie. Wildcards name neither.
func prefers(header http.Header, mediaType string) bool {
	var wanted, json float64
	for name, parameters := range members(header["Accept"]) {
		switch {
		case strings.EqualFold(name, mediaType):
			wanted = weight(parameters)
		case strings.EqualFold(name, mediaJSON):
			json = weight(parameters)
		}
	}
	return wanted > json
}

func weight(parameters string) float64 {
	for parameter := range strings.SplitSeq(parameters, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(parameter), "=")
		if q, err := strconv.ParseFloat(value, 64); err == nil && strings.EqualFold(name, "q") {
			return q
		}
	}
	return 1
}

// setRateLimit tells the caller where it stands, one item a counter.
func setRateLimit(header http.Header, decision quota.Decision) {
	if len(decision.Standings) == 0 {
		return
	}
	policy, standing := make([]byte, 0, 96), make([]byte, 0, 96)
	for _, s := range decision.Standings {
		policy = appendItem(policy, s.Counter, ";q=", s.Limit, ";w=", int(quota.Window.Seconds()))
		standing = appendItem(standing, s.Counter, ";r=", s.Remaining, ";t=", decision.RetryAfter())
	}
	header["Ratelimit-Policy"] = []string{string(policy)}
	header["Ratelimit"] = []string{string(standing)}
}

func appendItem(list []byte, counter quota.Counter, firstKey string, first int, secondKey string, second int) []byte {
	if len(list) > 0 {
		list = append(list, ", "...)
	}
	list = append(append(append(list, '"'), counter...), '"')
	list = strconv.AppendInt(append(list, firstKey...), int64(first), 10)
	return strconv.AppendInt(append(list, secondKey...), int64(second), 10)
}
