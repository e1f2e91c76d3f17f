package archive

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFileIsFullBeforeItHasMoreObjectsThanPDFAAllows(t *testing.T) {
	var f File
	f.Start(nil, 595, 842)
	f.AddPage()
	done := f.Measure(Tables)
	f.objects.Raw("more than the header's few bytes")
	done()
	require.NoError(t, f.CheckSize())
	f.objects.Reserve(maxObjects - 100)
	require.EqualError(t, f.CheckSize(), "the PDF would pass the 8388607 objects that PDF/A allows (a table's cell takes one): "+
		"it had reached 0 MiB on page 1, and its tables took the most room")
}
