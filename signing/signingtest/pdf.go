package signingtest

import "fmt"

// The objects of a PlainPDF that tests alter.
const (
	PageObject       = 3
	ContentObject    = 4
	AttachmentObject = 6
)

// PlainPDF returns a one-page PDF with an attachment that is stored as it is. The name must be a PDF string, with its brackets.
func PlainPDF(name string, attachment []byte) []byte {
	const content = "0 0 1 rg 72 72 200 200 re f"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R/Names<</EmbeddedFiles<</Names[" + name + " 5 0 R]>>>>>>",
		"<</Type/Pages/Count 1/Kids[3 0 R]>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<<>>/Contents 4 0 R>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content),
		"<</Type/Filespec/F" + name + "/UF" + name + "/EF<</F 6 0 R>>>>",
		fmt.Sprintf("<</Type/EmbeddedFile/Length %d>>\nstream\n%s\nendstream", len(attachment), attachment),
	}
	file, table := []byte("%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R/ID[<01><01>]>>\nstartxref\n%[3]d\n%%%%EOF\n",
		len(objects)+1, table, len(file))
}
