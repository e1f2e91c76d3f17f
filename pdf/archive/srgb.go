package archive

import (
	"encoding/binary"
	"math"
	"sync"

	"vidimus/internal/pdffile"
	"vidimus/pdf/canvas"
)

var deflatedProfile = sync.OnceValue(func() []byte { return pdffile.Deflate(srgbProfile()) })

// srgbProfile builds an ICC version 2 display profile from the numbers of IEC 61966-2-1, adapted to D50.
func srgbProfile() []byte {
	const name = "sRGB IEC61966-2.1\x00"
	description := append(appendWords([]byte("desc"), 0, uint32(len(name))), name...)
	description = append(description, make([]byte, 78)...) // no Unicode name and no Macintosh name
	d50 := xyz(0.9642, 1, 0.8249)
	entries := []struct {
		signatures []string
		data       []byte
	}{
		{[]string{"desc"}, description},
		{[]string{"cprt"}, []byte("text\x00\x00\x00\x00No copyright\x00")},
		{[]string{"wtpt"}, d50},
		{[]string{"rXYZ"}, xyz(0.43607, 0.22249, 0.01392)},
		{[]string{"gXYZ"}, xyz(0.38515, 0.71687, 0.09708)},
		{[]string{"bXYZ"}, xyz(0.14307, 0.06061, 0.71410)},
		{[]string{"rTRC", "gTRC", "bTRC"}, toneCurve()},
	}

	const headerSize, tagCount = 128, 9
	const dataStart = headerSize + 4 + 12*tagCount
	table := appendWords(nil, tagCount)
	var data []byte
	for _, entry := range entries {
		for _, signature := range entry.signatures {
			table = appendWords(append(table, signature...), uint32(dataStart+len(data)), uint32(len(entry.data)))
		}
		data = append(data, entry.data...)
		data = append(data, make([]byte, -len(data)&3)...)
	}

	header := make([]byte, headerSize)
	binary.BigEndian.PutUint32(header, uint32(dataStart+len(data)))
	copy(header[8:], "\x02\x10\x00\x00mntrRGB XYZ ")
	copy(header[24:], "\x07\xea\x00\x01\x00\x01") // a profile must have a date: 2026-01-01
	copy(header[36:], "acsp")
	copy(header[68:], d50[8:])
	return append(append(header, table...), data...)
}

func toneCurve() []byte {
	const points = 128
	curve := appendWords([]byte("curv"), 0, points)
	for i := range points {
		linear := canvas.Linear(float64(i) / (points - 1))
		curve = binary.BigEndian.AppendUint16(curve, uint16(math.Round(linear*math.MaxUint16)))
	}
	return curve
}

func xyz(x, y, z float64) []byte {
	fixed := func(v float64) uint32 { return uint32(math.Round(v * 65536)) }
	return appendWords([]byte("XYZ "), 0, fixed(x), fixed(y), fixed(z))
}

func appendWords(dst []byte, words ...uint32) []byte {
	for _, word := range words {
		dst = binary.BigEndian.AppendUint32(dst, word)
	}
	return dst
}
