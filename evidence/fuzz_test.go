package evidence_test

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
)

func FuzzParse(f *testing.F) {
	for _, name := range []string{"minimal", "identity-check", "review-verification"} {
		f.Add(testenv.Sample(f, name))
	}
	f.Add([]byte(titled(`"files":[{"sha256":null,"name":"f","content":"data:a/b;base64,YQ==","size":1}],` + tableOf(2, 2))))
	f.Add([]byte(withImages(pngOf(f, 2))))
	f.Fuzz(func(t *testing.T, body []byte) {
		text := bytes.TrimPrefix(body, []byte("\ufeff"))
		doc, err := evidence.Parse(body)
		if syntax, ok := errors.AsType[*evidence.SyntaxError](err); ok {
			require.False(t, json.Valid(text), syntax)
			return
		}
		if err != nil {
			errs := errorsOf(t, err)
			require.NotEmpty(t, errs)
			require.LessOrEqual(t, len(errs), evidence.MaxErrors)
			for _, fieldErr := range errs {
				require.True(t, jsontext.Pointer(fieldErr.Pointer).IsValid(), fieldErr)
			}
			return
		}
		require.True(t, jsontext.Value(text).IsValid(), "UTF-8, with no member repeated")
		require.True(t, jsontext.Value(doc.JSON).IsValid(), string(doc.JSON))
		require.Equal(t, fingerprint(t, string(body)), doc.Fingerprint)

		batch, err := evidence.ReadBatch([]byte(batchOf(string(doc.Source))))
		require.NoError(t, err)
		require.Equal(t, doc, batch.Documents[0])
	})
}
