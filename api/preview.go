package api

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf16"

	"vidimus/api/wire"
	"vidimus/issuer"
	"vidimus/store"
)

func (a *api) preview(x *exchange) error {
	request, err := a.issuerRequest(x, nil)
	if err != nil {
		return err
	}
	answer, err := a.Issuer.Preview(x.r.Context(), request, func(answer issuer.Answer) {
		result, header := &answer.Results[0], x.w.Header()
		header.Set("Content-Disposition", `attachment; filename="preview.pdf"`)
		header.Set(wire.HeaderPages, strconv.Itoa(result.Pages))
		header.Set(wire.HeaderWarnings, warningsHeader(result.Warnings))
		x.meter.Decision = answer.Quota
		x.write(http.StatusOK, mediaPDF, result.PDF)
	})
	x.meter.Decision = answer.Quota
	if tooLarge, ok := errors.AsType[*store.TooLarge](err); ok {
		return doesNotFit(tooLarge, false)
	}
	if errors.Is(err, issuer.ErrFailed) {
		return &problemError{code: wire.CodeEvidenceFailed, cause: err,
			detail: "The preview could not be drawn. Give the operator this answer's X-Request-Id."}
	}
	return err
}

// maxWarningsBytes leaves room for the other headers in the 4 KiB that nginx allows an answer by default.
const maxWarningsBytes = 3000

// warningsHeader is a JSON array in ASCII, which every HTTP library passes on unchanged.
func warningsHeader(warnings []string) string {
	var quoted []string
	size := 0
	for i, warning := range warnings {
		text := quoteInASCII(warning)
		if size += len(text) + 1; size > maxWarningsBytes {
			quoted = append(quoted, fmt.Sprintf(`"%d more warnings do not fit in this header."`, len(warnings)-i))
			break
		}
		quoted = append(quoted, text)
	}
	return "[" + strings.Join(quoted, ",") + "]"
}

func quoteInASCII(text string) string {
	quoted := []byte{'"'}
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < ' ' || unit > '~' || unit == '"' || unit == '\\' {
			quoted = fmt.Appendf(quoted, `\u%04x`, unit)
		} else {
			quoted = append(quoted, byte(unit))
		}
	}
	return string(append(quoted, '"'))
}
