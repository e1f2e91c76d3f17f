package peers

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"strings"

	"codeberg.org/go-pdf/fpdf"
)

// contractPDF returns about 100 KB as a word processor writes them: six pages of text in two embedded fonts, under a letterhead.
func contractPDF(fontDir string) ([]byte, error) {
	file, random := fpdf.New("P", "mm", "A4", fontDir), rand.New(rand.NewPCG(1, 5))
	file.AddUTF8Font("text", "", "NotoSans-Regular.ttf")
	file.AddUTF8Font("text", "B", "NotoSans-Bold.ttf")
	if err := addScan(file, "letterhead", 1400, 350, random); err != nil {
		return nil, err
	}
	words := strings.Fields("the tenant landlord shall may not within days of written notice rent unit deposit repair pay keep any and to by")
	for page := range 6 {
		file.AddPage()
		file.ImageOptions("letterhead", 10, 10, 100, 0, true, fpdf.ImageOptions{}, 0, "")
		for clause := range 5 {
			file.SetFont("text", "B", 12)
			file.MultiCell(0, 10, fmt.Sprintf("Clause %d.%d", page+1, clause+1), "", "L", false)
			var text strings.Builder
			for range 90 {
				text.WriteString(words[random.IntN(len(words))] + " ")
			}
			file.SetFont("text", "", 10)
			file.MultiCell(0, 5, text.String(), "", "L", false)
		}
	}
	return output(file)
}

// scannedPDF returns about 10 MB as a scanner writes them: thirty pages, each a JPEG.
func scannedPDF(string) ([]byte, error) {
	file, random := fpdf.New("P", "mm", "A4", ""), rand.New(rand.NewPCG(1, 6))
	for page := range 30 {
		name := fmt.Sprint("page ", page)
		if err := addScan(file, name, 1240, 1754, random); err != nil {
			return nil, err
		}
		file.AddPage()
		file.ImageOptions(name, 0, 0, 210, 297, false, fpdf.ImageOptions{}, 0, "")
	}
	return output(file)
}

// addScan registers a JPEG of grainy paper.
func addScan(file *fpdf.Fpdf, name string, width, height int, random *rand.Rand) error {
	paper := image.NewGray(image.Rect(0, 0, width, height))
	for i := range paper.Pix {
		paper.Pix[i] = byte(220 + random.IntN(28))
	}
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, paper, nil); err != nil {
		return err
	}
	file.RegisterImageOptionsReader(name, fpdf.ImageOptions{ImageType: "JPEG"}, &encoded)
	return file.Error()
}

func output(file *fpdf.Fpdf) ([]byte, error) {
	var written bytes.Buffer
	err := file.Output(&written)
	return written.Bytes(), err
}
