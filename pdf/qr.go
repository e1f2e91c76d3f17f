package pdf

import (
	"strconv"
	"sync"

	"rsc.io/qr/coding"

	"vidimus/internal/pdffile"
)

// maxQRVersion holds an address of 213 bytes. A denser code would be too fine to scan at the size it is drawn.
const maxQRVersion = 10

// qrPlans holds the layout of each version of QR code, which costs far more than filling it in.
var qrPlans = func() (plans [maxQRVersion + 1]func() (*coding.Plan, error)) {
	for version := range plans {
		plans[version] = sync.OnceValues(func() (*coding.Plan, error) { return coding.NewPlan(coding.Version(version), coding.M, 0) })
	}
	return plans
}()

type qr struct{ *coding.Code }

// qrCode encodes url, unless it is empty or too long.
func qrCode(url string) (qr, bool) {
	text := coding.String(url)
	for version := coding.Version(coding.MinVersion); url != "" && version <= maxQRVersion; version++ {
		if text.Bits(version) > 8*version.DataBytes(coding.M) {
			continue
		}
		plan, err := qrPlans[version]()
		if err != nil {
			break
		}
		code, err := plan.Encode(text)
		return qr{code}, err == nil
	}
	return qr{}, false
}

// appendDrawing fills the unit square with the code, as one path so that no seam shows between its modules.
func (q qr) appendDrawing(content []byte) []byte {
	module := 1 / float64(q.Size)
	content = strconv.AppendFloat(content, module, 'f', 6, 64)
	content = strconv.AppendFloat(append(content, " 0 0 "...), -module, 'f', 6, 64)
	content = append(content, " 0 1 cm 0 g\n"...)
	for y := range q.Size {
		for x := 0; x < q.Size; x++ {
			start := x
			for q.Black(x, y) {
				x++
			}
			if x > start {
				content = append(pdffile.AppendInt(content, start), ' ')
				content = append(pdffile.AppendInt(content, y), ' ')
				content = append(pdffile.AppendInt(content, x-start), " 1 re\n"...)
			}
		}
	}
	return append(content, "f "...)
}
