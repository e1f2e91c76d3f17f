package picture

// PNG's row filters (ISO 15948, 9.2).
const (
	filterSub = 1 + iota
	filterUp
	filterAverage
	filterPaeth
)

// unfilter restores a row in place, all four samples of a pixel at once.
func unfilter(filter byte, row, above []pixel) {
	above = above[:len(row)]
	switch filter {
	case filterSub:
		for x := 1; x < len(row); x++ {
			row[x] = row[x].plus(row[x-1])
		}
	case filterUp:
		for x, up := range above {
			row[x] = row[x].plus(up)
		}
	case filterAverage:
		var left pixel
		for x, up := range above {
			left = row[x].plus(left&up + (left^up)&0xfefefefe>>1)
			row[x] = left
		}
	case filterPaeth:
		var left, corner pixel
		for x, up := range above {
			predicted := up
			if left != corner { // rare in a drawing
				predicted = 0
				for shift := 0; shift < 32; shift += 8 {
					predicted |= paeth(int(left>>shift&0xff), int(up>>shift&0xff), int(corner>>shift&0xff)) << shift
				}
			}
			left, corner = row[x].plus(predicted), up
			row[x] = left
		}
	}
}

// plus adds sample to sample, with no carry from one into the next.
func (p pixel) plus(q pixel) pixel {
	const low = 0x7f7f7f7f
	return (p&low + q&low) ^ (p^q)&^low
}

func paeth(left, up, corner int) pixel {
	distance := func(sample int) int { return max(left+up-corner-sample, sample+corner-left-up) }
	switch {
	case distance(left) <= min(distance(up), distance(corner)):
		return pixel(left)
	case distance(up) <= distance(corner):
		return pixel(up)
	}
	return pixel(corner)
}
