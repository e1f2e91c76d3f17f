package sealed

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/cms"
)

// Each signature costs a pass over the file. An archive extended every year stays well below this.
const (
	maxSignatures = 128
	maxFields     = 1 << 16
	maxContents   = 1 << 20
)

// signature is a signature dictionary whose byte range leaves out its own value and nothing else.
type signature struct {
	dict          pdffile.Value
	contents      []byte
	before, after []byte // the value
	end           int
}

func (s signature) isTimestamp() bool { return s.dict.Get("SubFilter").Is("ETSI.RFC3161") }

func (s signature) isCAdES() bool { return s.dict.Get("SubFilter").Is("ETSI.CAdES.detached") }

// isDetached leaves out the older kinds. They rest on SHA-1, under which two files can share one signature.
func (s signature) isDetached() bool {
	return s.isCAdES() || s.dict.Get("SubFilter").Is("adbe.pkcs7.detached")
}

// signaturesOf returns the values of the file's signature fields, oldest first.
func signaturesOf(file *pdffile.File) ([]signature, *Problem) {
	var signatures []signature
	fields := slices.Clone(file.Catalog().Get("AcroForm").Get("Fields").Items())
	for i := 0; i < len(fields); i++ {
		field := fields[i].Resolve()
		if fields = append(fields, field.Get("Kids").Items()...); len(fields) > maxFields || len(signatures) > maxSignatures {
			return nil, unsupported(fmt.Sprintf("it has more than %d fields or %d signatures", maxFields, maxSignatures))
		}
		if dict := field.Get("V"); dict.Kind == pdffile.Dict {
			s, ok := readSignature(file.Data, dict)
			if !ok && file.Err() == nil {
				return nil, Problemf(BadSignature, "a signature's value is malformed, or its byte range is not the whole of its revision less that value")
			}
			signatures = append(signatures, s)
		}
	}
	if err := file.Err(); err != nil {
		return nil, damaged(err)
	}
	slices.SortStableFunc(signatures, func(a, b signature) int { return cmp.Compare(a.end, b.end) })
	// A field and its widget may both hold the value.
	return slices.CompactFunc(signatures, func(a, b signature) bool { return a.dict.Identity() == b.dict.Identity() }), nil
}

// readSignature follows ETSI EN 319 142-1, 6.3 (k). Any other gap in the range could hold content that nobody signed.
func readSignature(data []byte, dict pdffile.Value) (signature, bool) {
	numbers, contents := dict.Entry("ByteRange").Items(), dict.Entry("Contents")
	if len(numbers) != 4 || contents.Kind != pdffile.String || contents.Raw[0] != '<' || len(contents.Raw) > 2*maxContents {
		return signature{}, false
	}
	start, resume, rest := numbers[1].Int(), numbers[2].Int(), numbers[3].Int()
	if numbers[0].Int() != 0 || start != contents.Offset || resume != start+len(contents.Raw) || rest < 0 || resume+rest > len(data) ||
		&data[start] != &contents.Raw[0] { // in an object stream, the offset is not the file's
		return signature{}, false
	}
	s := signature{dict: dict, contents: contents.Bytes(), before: data[:start], after: data[resume : resume+rest], end: resume + rest}
	// Nothing signs the value's own spelling, so it may have only one: pairs of digits, in one case.
	digits := contents.Raw[1 : len(contents.Raw)-1]
	return s, len(digits)%2 == 0 && (len(bytes.TrimLeft(digits, "0123456789abcdef")) == 0 || len(bytes.TrimLeft(digits, "0123456789ABCDEF")) == 0)
}

func (s signature) container(digests *cms.Digests) (*cms.Container, *Problem) {
	container, err := cms.Parse(s.contents)
	if err != nil {
		return nil, s.blame(BadSignature, unsound(BadSignature, "the signature", err))
	}
	container.SetContent(s.before, s.after)
	if err = cmp.Or(container.Check(), container.CheckDetached()); err == nil && s.isOurs() {
		err = container.CheckAsEncoded()
	}
	problem := s.blame(BadSignature, unsound(BadSignature, "the signature", err))
	if problem != nil && problem.Code == BadSignature {
		return nil, problem
	}
	if container.Digest != nil && !bytes.Equal(container.Digest, digests.Sum(container.Hash, s.before, s.after)) {
		return nil, Problemf(Altered, "the file was changed after it was sealed")
	}
	return container, problem
}

// isOurs reports whether the signature says that Vidimus made it.
func (s signature) isOurs() bool { return s.dict.Entry(LevelKey).Kind != pdffile.Null }

// blame gives a code to what is unsupported in one of our own seals: it was not so when the seal was made.
func (s signature) blame(code Code, problem *Problem) *Problem {
	if problem != nil && problem.Code == Unsupported && s.isOurs() {
		return Problemf(code, "the seal is no longer as it was made: %s", problem.cause())
	}
	return problem
}

// parseDate reads a PDF date that has its seconds and its offset (ISO 32000-1, 7.9.4), or gives the zero time.
func parseDate(text string) time.Time {
	text = strings.Replace(strings.ReplaceAll(text, "'", ""), "Z0000", "Z", 1)
	at, _ := time.Parse("D:20060102150405Z0700", text)
	return at.UTC()
}
