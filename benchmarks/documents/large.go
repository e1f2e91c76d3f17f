package documents

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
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
