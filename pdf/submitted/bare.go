package submitted

import "vidimus/internal/pdffile"

// Bare appends to dst a file that has no Obstacle, with nothing added but the cross-references that sealing reads.
// With signing.Sealer.Seal it is the signature alone, for comparing with other signers.
func Bare(dst, content []byte) ([]byte, error) {
	file, err := pdffile.OpenLenient(content)
	if err != nil {
		return nil, explain(err)
	}
	const roomForSeal = 16 << 10
	var w pdffile.Writer
	w.Continue(dst, file, roomForSeal)
	return w.FinishContinued(file, [16]byte{}), nil
}
