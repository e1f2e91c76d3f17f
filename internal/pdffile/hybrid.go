package pdffile

// readHybrid reads the stream that a table may have beside it (ISO 32000-1, 7.5.8.4), as the tables of Word's files do.
func (f *File) readHybrid(table *section) {
	link := table.trailer.Entry("XRefStm")
	if link.Kind == Null {
		return
	}
	if link.Int() < 0 || table.widths != nil {
		f.failHybrid()
		return
	}
	stream := f.readSection(link.Int())
	table.stream = &stream
	if stream.widths == nil {
		f.failHybrid()
	}
	// Some readers take these from the stream, and some from the table.
	for _, key := range []string{"Prev", "XRefStm", "Root", "Info", "Encrypt"} {
		if v := stream.trailer.Entry(key); v.Kind != Null && !Equal(v, table.trailer.Entry(key)) {
			f.failHybrid()
		}
	}
}

// checkHybrids lets each such stream repeat what is listed elsewhere, and list objects that older sections leave free.
// Readers consult a table, its stream and the older sections in different orders, and then all orders give the same.
func (f *File) checkHybrids() {
	for i, table := range f.sections {
		if _, checked := f.shared.hidesObjects[table.offset]; table.stream == nil || checked {
			continue
		}
		hides, older := false, f.sections[i+1:]
		for _, r := range table.stream.runs {
			for j := 0; j < r.count && f.err == nil; j++ {
				number, inStream := r.first+j, f.entry(*table.stream, r, j)
				other, inTable := f.findIn(table, number)
				if !inTable {
					other = f.findAmong(older, number)
				}
				first, _ := f.findIn(*table.stream, number)
				switch {
				case first != inStream:
					f.failHybrid()
				case inStream == other, inStream.kind == free && other.kind == free:
				case other.kind == free && !inTable && len(older) > 0: // the oldest table's stream is not read by all
					hides = true
				default:
					f.failHybrid()
				}
			}
		}
		if f.err == nil {
			f.shared.hidesObjects[table.offset] = hides
		}
	}
}

func (f *File) failHybrid() {
	f.fail("it has two sets of cross-references that disagree, and so may look different in different readers")
}
