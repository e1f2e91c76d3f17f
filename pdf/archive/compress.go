package archive

// sizeAllowance is how large a file may grow before its streams are worth compressing. Compressing a page costs more
// than half as much as laying it out, and with an ordinary seal a file of this size stays under 80 KB.
const sizeAllowance = 75_000

// cautiousRatio is less than deflate makes of a page or of JSON.
const cautiousRatio = 3

// expectStreams notes how much will go through endStream.
func (f *File) expectStreams(artwork [][]byte, attachments []Attachment) {
	f.unwritten = 0
	for i := range f.pages {
		f.unwritten += len(artwork[i]) + len(f.pages[i].Content)
	}
	for _, attachment := range attachments {
		f.unwritten += len(attachment.Content)
	}
}

// endStream leaves data plain if the file can keep to its allowance by compressing the streams that follow.
func (f *File) endStream(data []byte) {
	f.unwritten -= len(data)
	if f.objects.Size()+len(data)+f.unwritten/cautiousRatio <= sizeAllowance {
		f.objects.EndStream(data)
	} else {
		f.objects.EndDeflated(data)
	}
}
