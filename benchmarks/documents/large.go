package documents

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Photo returns a document with a JPEG that is as grainy, and so as large, as a camera's.
func Photo(width, height int) ([]byte, error) {
	photo := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range photo.Y {
		photo.Y[i] = byte(30 + 100*(i%width)/width + 80*(i/width)/height + random.IntN(20))
	}
	for i := range photo.Cb {
		photo.Cb[i], photo.Cr[i] = byte(110+random.IntN(6)), byte(140+random.IntN(6))
	}
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, photo, &jpeg.Options{Quality: 90})
	return fmt.Appendf(nil, `{"title": "Proof of delivery", "sections": [{"heading": "At the door", "image": {"alt": "The parcel", "content": %q}}]}`,
		base64.StdEncoding.EncodeToString(encoded.Bytes())), err
}

// Attachment returns a document that embeds a file which does not compress.
func Attachment(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content) // it cannot fail
	return fmt.Appendf(nil, `{"title": "Call recording", "files": [{"name": "call.opus", "media_type": "audio/ogg", "content": %q}]}`,
		base64.StdEncoding.EncodeToString(content))
}

// Events returns a document with a long timeline.
func Events(count int) []byte {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"at": "2027-01-04T09:%02d:%02dZ", "actor": "Operator %d", "action": "Scanned", `+
			`"detail": "Parcel %d passed the gate of depot %d, and its seal was found unbroken."}`, i/60%60, i%60, i%37, i, i%11)
	}
	return fmt.Appendf(nil, `{"title": "Depot log", "events": [%s]}`, strings.Join(rows, ","))
}

// Chinese returns a document of so many characters, in clauses of twenty.
func Chinese(characters int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]rune, characters)
	for i := range text {
		if text[i] = commonHan.draw(random); i%20 == 19 {
			text[i] = '，'
		}
	}
	return fmt.Appendf(nil, `{"title": "合同全文", "language": "zh", "sections": [{"heading": "条款", "text": %q}]}`, string(text))
}

// Arabic returns a document of so many words, each of which has to be shaped.
func Arabic(words int) []byte {
	letters, random := alphabet("ابتثجحخدذرزسشصضطظعغفقكلمنهوي"), rand.New(rand.NewPCG(1, 3))
	var text []rune
	for range words {
		for range 2 + random.IntN(6) {
			text = append(text, letters.draw(random))
		}
		text = append(text, ' ')
	}
	return fmt.Appendf(nil, `{"title": "نص العقد", "language": "ar", "sections": [{"heading": "البنود", "text": %q}]}`, string(text))
}

// Table returns a document with a table of short numbers.
func Table(rows, columns int) []byte {
	document, random := []byte(`{"title": "Meter readings", "sections": [{"table": {"columns": [`), rand.New(rand.NewPCG(1, 4))
	for column := range columns {
		document = fmt.Appendf(document, `"C%d",`, column+1)
	}
	document = append(document[:len(document)-1], `], "rows": [`...)
	for range rows {
		document = append(document, '[')
		for range columns {
			document = append(strconv.AppendInt(document, random.Int64N(100), 10), ',')
		}
		document = append(document[:len(document)-1], "],"...)
	}
	return append(document[:len(document)-1], "]}}]}"...)
}

// TransparentImages returns a small document with square palette images, which must be decoded whole to be drawn.
func TransparentImages(count, side int) ([]byte, error) {
	sections := make([]string, count)
	for i := range sections {
		picture := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{color.Transparent, color.Black})
		picture.Pix[i] = 1
		var encoded bytes.Buffer
		if err := png.Encode(&encoded, picture); err != nil {
			return nil, err
		}
		sections[i] = fmt.Sprintf(`{"image": %q}`, base64.StdEncoding.EncodeToString(encoded.Bytes()))
	}
	return fmt.Appendf(nil, `{"title": "Scans", "sections": [%s]}`, strings.Join(sections, ",")), nil
}

// DamagedImage returns, in base64, a GIF whose header is right and whose pixels are missing.
func DamagedImage() string {
	var encoded bytes.Buffer
	_ = gif.Encode(&encoded, image.NewGray(image.Rect(0, 0, 64, 64)), nil) // a buffer takes everything
	return base64.StdEncoding.EncodeToString(encoded.Bytes()[:encoded.Len()-10])
}

// Consent returns a small document with a signature, as a pad draws it on a transparent ground.
func Consent() ([]byte, error) {
	pad := image.NewNRGBA(image.Rect(0, 0, 600, 200))
	for x := 40; x < 560; x++ {
		y := 100 + int(60*math.Sin(float64(x)/23)*math.Cos(float64(x)/71))
		draw.Draw(pad, image.Rect(x, y, x+3, y+3), image.NewUniform(color.NRGBA{B: 0x60, A: 0xff}), image.Point{}, draw.Src)
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, pad)
	return fmt.Appendf(nil, `{"title": "Consent to treatment", "parties": [{"name": "Patient 4711", "role": "Signer", "image": {"content": %q}}]}`,
		base64.StdEncoding.EncodeToString(encoded.Bytes())), err
}
