package archive

// sizeAllowance is how large a file may grow before its streams are worth compressing. Compressing a page costs more
// than half as much as laying it out, and a file of this size stays under 80 KB with a seal of three certificates.
const sizeAllowance = 74_000

// About what the objects around a page's stream, and the end of the file, add.
const (
	pageOverhead = 230
	fileOverhead = 800
)

// expectStreams notes how much will go through endStream.
func (f *File) expectStreams(artwork [][]byte, attachments []Attachment) {
	f.unwritten = 0
	for i := range f.pages {
		f.unwritten += len(artwork[i]) + len(f.pages[i].Content) + len(artworkStart+artworkEnd) + pageOverhead
	}
	for _, attachment := range attachments {
		f.unwritten += len(attachment.Content)
	}
}

// endStream compresses data unless the file keeps to its allowance with this and all later streams plain.
// So those that shrink most for the time should come first.
func (f *File) endStream(data []byte) {
	if f.objects.Size()+20*int(f.objects.Next())+f.unwritten+fileOverhead <= sizeAllowance {
		f.objects.EndStream(data)
	} else {
		f.objects.EndDeflated(data)
	}
	f.unwritten -= len(data)
}
