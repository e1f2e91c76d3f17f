package picture

import (
	"encoding/binary"
	"image"
)

// grid is rows of pixels whose channels take a byte each.
type grid struct {
	pix              []byte
	stride, channels int
	size             image.Point
}

func (g grid) row(y int) []byte { return g.pix[y*g.stride:][:g.size.X*g.channels] }

// span is the source pixels that one new pixel covers. Its weights add up to 1<<weightBits.
type span struct {
	first   int
	weights []uint32
}

const weightBits = 8

func spans(from, to int) []span {
	all, weights := make([]span, to), make([]uint32, 0, from+to)
	for i := range all {
		start, taken, count := i*from, 0, len(weights) // in units of 1/to of a source pixel
		for pixel := start / to; taken < 1<<weightBits; pixel++ {
			covered := (min((pixel+1)*to, start+from) - start) << weightBits / from
			weights, taken = append(weights, uint32(covered-taken)), covered
		}
		all[i] = span{start / to, weights[count:]}
	}
	return all
}

// shrink returns tiles of the grid as it would be at another size, one under the other. Each pixel is the mean of the
// area that it covers. The kernels of x/image/draw take several times as long as decoding a photograph does.
func (g grid) shrink(size image.Point, tiles []image.Rectangle) grid {
	small := grid{stride: tiles[0].Dx() * g.channels, channels: g.channels, size: image.Pt(tiles[0].Dx(), len(tiles)*tiles[0].Dy())}
	if size == g.size && small.size == size {
		return g
	}
	small.pix = make([]byte, small.stride*small.size.Y)
	across, down, mixed := spans(g.size.X, size.X), spans(g.size.Y, size.Y), make([]byte, g.size.X*g.channels)
	for i, tile := range tiles {
		columns := across[tile.Min.X:tile.Max.X]
		last := columns[len(columns)-1]
		from, to := columns[0].first*g.channels, (last.first+len(last.weights))*g.channels
		for y, rows := range down[tile.Min.Y:tile.Max.Y] {
			mixRows(mixed[from:to], g.pix[rows.first*g.stride+from:], g.stride, rows.weights)
			if row := small.row(i*tile.Dy() + y); g.channels == 4 {
				mixPixels(row, mixed, columns)
			} else {
				mixSamples(row, mixed, columns)
			}
		}
	}
	return small
}

// A word's bytes are weighed together: the even ones in one word and the odd ones in another, with 16 bits for each sum.
const (
	evenBytes = 0x00ff00ff00ff00ff
	halves    = 0x0080008000800080
)

func mixRows(mixed, rows []byte, stride int, weights []uint32) {
	x := 0
	for ; x+8 <= len(mixed); x += 8 {
		even, odd, at := uint64(halves), uint64(halves), x
		for _, weight := range weights {
			word := binary.LittleEndian.Uint64(rows[at : at+8])
			even, odd, at = even+word&evenBytes*uint64(weight), odd+word>>8&evenBytes*uint64(weight), at+stride
		}
		binary.LittleEndian.PutUint64(mixed[x:x+8], even>>8&evenBytes|odd&^evenBytes)
	}
	for ; x < len(mixed); x++ {
		sum := uint32(halves & 0xff)
		for y, weight := range weights {
			sum += weight * uint32(rows[y*stride+x])
		}
		mixed[x] = byte(sum >> weightBits)
	}
}

func mixPixels(row, wide []byte, columns []span) {
	for x, covered := range columns {
		sums, at := uint64(halves), 4*covered.first
		for _, weight := range covered.weights {
			pixel := uint64(binary.LittleEndian.Uint32(wide[at : at+4]))
			sums, at = sums+(pixel|pixel<<24)&evenBytes*uint64(weight), at+4
		}
		sums = sums >> 8 & evenBytes
		binary.LittleEndian.PutUint32(row[4*x:], uint32(sums|sums>>24))
	}
}

func mixSamples(row, wide []byte, columns []span) {
	for x, covered := range columns {
		sum, samples := uint32(halves&0xff), wide[covered.first:][:len(covered.weights)]
		for i, weight := range covered.weights {
			sum += weight * uint32(samples[i])
		}
		row[x] = byte(sum >> weightBits)
	}
}
