package picture

import (
	"errors"
	"math/bits"
)

// scan is one pass over a JPEG's blocks.
type scan struct {
	bitReader
	unit        []*component // whose blocks a coding unit holds, in order
	first, last int          // the band of coefficients, from 0 to 63
	refines     bool         // it adds one bit to coefficients that an earlier scan began
	emptyBlocks int          // how many more blocks bring no new coefficient
}

func (s *scan) startsBlocks() bool { return s.first == 0 && !s.refines }

func (s *scan) walk(units, interval int) error {
	if k := s.unit[0]; s.first > 0 && k.nonzero == nil {
		k.nonzero = make([]uint64, units)
	}
	for unit := range units {
		if interval > 0 && unit > 0 && unit%interval == 0 {
			s.restart(unit/interval - 1)
			s.emptyBlocks = 0
			for _, k := range s.unit {
				if k.half != nil {
					k.half.dc = 0
				}
			}
		}
		for _, k := range s.unit {
			switch {
			case k.half != nil:
				s.halveBlock(k)
			case s.startsBlocks():
				s.startBlock(k)
			case s.first == 0:
				s.skip(1)
			case s.refines:
				s.refineBand(k.ac, &k.nonzero[unit])
			default:
				s.startBand(k.ac, &k.nonzero[unit])
			}
		}
		if s.failed() {
			return errors.New("its data is damaged, or holds fewer pixels than its header claims")
		}
	}
	return nil
}

// An AC symbol holds a run of zeros and the size of the value after them. Size 0 ends the band, unless the run is
// this long.
const longestRun = 15

// startBlock reads a DC coefficient and, in a sequential file, the rest of its block (F.2.2).
func (s *scan) startBlock(k *component) {
	size := s.symbol(k.dc)
	s.invalid = s.invalid || size > 15
	s.take(size & 15)
	for at := 1; at <= s.last; at++ {
		symbol := s.symbol(k.ac)
		run, size := symbol>>4, symbol&15
		if size == 0 && run != longestRun {
			return
		}
		at += int(run)
		s.take(size)
	}
}

// startBand reads the first bits of a band of AC coefficients (G.1.2.2).
func (s *scan) startBand(table *huffman, nonzero *uint64) {
	if s.emptyBlocks > 0 {
		s.emptyBlocks--
		return
	}
	for at := s.first; at <= s.last; at++ {
		symbol := s.symbol(table)
		run, size := symbol>>4, symbol&15
		if size == 0 && run != longestRun {
			s.emptyBlocks = 1<<run + s.take(run) - 1
			return
		}
		if at += int(run); size != 0 {
			s.take(size)
			*nonzero |= 1 << at
		}
	}
}

// refineBand reads one more bit of a band. Runs count only coefficients that are still zero; each of the others
// that is passed on the way brings one bit (G.1.2.3).
func (s *scan) refineBand(table *huffman, nonzero *uint64) {
	ahead := ^uint64(0) >> (63 - s.last) &^ (1<<s.first - 1)
	for ahead != 0 && s.emptyBlocks == 0 {
		symbol := s.symbol(table)
		run, size := symbol>>4, symbol&15
		if size == 0 && run != longestRun {
			s.emptyBlocks = 1<<run + s.take(run)
			break
		}
		zeros := ahead &^ *nonzero
		for range run {
			zeros &= zeros - 1
		}
		target := zeros & -zeros
		passed := ahead & (target - 1)
		s.skip(bits.OnesCount64(passed&*nonzero) + min(int(size), 1))
		if ahead &^= passed | target; size != 0 {
			*nonzero |= target
		}
	}
	if s.emptyBlocks > 0 {
		s.skip(bits.OnesCount64(ahead & *nonzero))
		s.emptyBlocks--
	}
}
