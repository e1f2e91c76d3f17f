package sealed

import (
	"bytes"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/cms"
)

const (
	maxPreamble   = 1024 // that viewers search for the header
	maxByteRanges = 8
)

var byteRange = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/ByteRange\s*\[\s*0+\s+(\d{1,15})\s+(\d{1,15})\s+(\d{1,15})\s*\]`)
})

func unsupported(cause string) *Problem {
	return Problemf(Unsupported, "not checked, so neither accepted nor found changed: %s", cause)
}

// excuse turns a problem into Unsupported if the file had it already when another tool signed it. Viewers forgive much
// that the strict reader does not, and nobody has damaged or tampered with such a file.
func excuse(data []byte, problem *Problem) *Problem {
	if bytes.Contains(data, []byte("/"+LevelKey)) { // we write nothing that we cannot read
		if problem.Code == Unsupported {
			return damaged(errors.New(problem.cause()))
		}
		return problem
	}
	if header := bytes.Index(data[:min(len(data), maxPreamble+len("%PDF-"))], []byte("%PDF-")); header > 0 {
		return unsupported("it has bytes before its header, and readers differ on where such a file begins")
	}
	if !slices.Contains([]Code{Damaged, BadSignature, Unsigned}, problem.Code) {
		return problem
	}
	signed := firstSigned(data)
	if signed == nil {
		return problem
	}
	switch _, then := read(signed); {
	case then == nil:
		return problem
	case *then == *cutShort():
		return unsupported(pdffile.ErrBadEnd.Error())
	case then.Code != Unsigned:
		return unsupported(then.cause())
	case bytes.Contains(signed, []byte("/UR3")): // a blank form's signature only switches on features of Acrobat
		return problem
	}
	return unsupported("its signature is in none of its form's fields")
}

// firstSigned searches the bytes for a signature that holds or may hold, and returns the file as far as that covers it.
// It reads no objects, so nothing may be accepted on its word.
func firstSigned(data []byte) []byte {
	var digests cms.Digests
	for _, match := range byteRange().FindAllSubmatch(data, maxByteRanges) {
		var numbers [3]int
		for i := range numbers {
			numbers[i], _ = strconv.Atoi(string(match[i+1])) // they are digits, and few
		}
		start, resume, end := numbers[0], numbers[1], numbers[1]+numbers[2]
		if start > resume || resume-start > 2*maxContents || end > len(data) {
			continue
		}
		digits := bytes.Join(bytes.Fields(bytes.Trim(data[start:resume], "<>")), nil)
		contents, _ := hex.AppendDecode(nil, digits) // as far as they go
		s := signature{contents: contents, before: data[:start], after: data[resume:end]}
		if _, problem := s.container(&digests); problem == nil || problem.Code == Unsupported {
			return data[:end]
		}
	}
	return nil
}
