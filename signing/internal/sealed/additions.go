package sealed

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"vidimus/internal/pdffile"
)

// storeKeys are all that a Document Security Store may hold (ETSI EN 319 142-1, 5.4.2.2).
var storeKeys = []string{"Type", "Certs", "OCSPs", "CRLs", "VRI"}

// needlessError is about an update that takes nothing away, but has more in it than is called for.
type needlessError struct{ error }

// checkAdds wants an update to add validation data or a signature field, to take none away, and to carry nothing else.
func checkAdds(change pdffile.Change) error {
	was, is := change.Was.Catalog(), change.Is.Catalog()
	fields, ok := addedTo(was.Get("AcroForm").Get("Fields"), is.Get("AcroForm").Get("Fields"))
	if !ok {
		return errors.New("it removes a timestamp")
	}
	before, after := was.Get("DSS"), is.Get("DSS")
	if !pdffile.EqualBut(after, pdffile.Value{}, storeKeys...) {
		return errors.New("it keeps something else among the validation data")
	}
	adds := len(fields) > 0
	for name := range after.Get("VRI").Entries() {
		adds = adds || before.Get("VRI").Entry(name).Kind == pdffile.Null
	}
	for _, key := range []string{"Certs", "OCSPs", "CRLs"} {
		old, now := before.Get(key).Items(), after.Get(key).Items()
		if len(now) > maxStored {
			return errTooManyStored
		}
		if slices.ContainsFunc(old, func(item pdffile.Value) bool { return !keeps(change, now, item) }) {
			return errors.New("it removes validation data")
		}
		adds = adds || len(now) > len(old)
	}
	if !adds {
		return needlessError{errors.New("it adds neither validation data nor a timestamp")}
	}
	if number, found := change.Unused(); found {
		return needlessError{fmt.Errorf("it carries something else than validation data and timestamps (object %d)", number)}
	}
	return nil
}

// keeps reports whether a list still has an item: as the same object, or written anew as some tools do.
func keeps(change pdffile.Change, list []pdffile.Value, item pdffile.Value) bool {
	if _, rewritten := slices.BinarySearch(change.Objects, item.Number); !rewritten &&
		slices.ContainsFunc(list, func(other pdffile.Value) bool { return other.Number == item.Number }) {
		return true
	}
	content := item.Resolve().Data()
	return slices.ContainsFunc(list, func(other pdffile.Value) bool { return bytes.Equal(other.Resolve().Data(), content) })
}
